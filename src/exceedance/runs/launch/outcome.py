"""What a published run means to whoever, or whatever, started it."""

import json
import sys
from datetime import date
from typing import Any

from exceedance.core.errors import NO_ALL_CLEAR, SIGNAL, InputError
from exceedance.core.text import for_terminal
from exceedance.runs.launch.plan import RunPlan


def announce(plan: RunPlan) -> int:
    """Print each verdict and the report's path, and fail if a feed has gone stale.

    Returns the exit status for `--fail-on-signal`.
    """
    summaries = {name: _summary(plan, name) for name in plan.analyses}
    signals = [name for name, summary in summaries.items() if summary["signal"]]
    cautioned = [name for name, summary in summaries.items() if summary["cautions"]]
    for name, summary in summaries.items():
        for advice in summary["advice"]:
            print(for_terminal(f"Advice for {name}: {advice}"), file=sys.stderr, flush=True)
    if len(summaries) == 1:
        [(name, summary)] = summaries.items()
        print(for_terminal(f"{summary['verdict']} Report: {plan.latest / name / 'report.html'}"))
    else:
        for name, summary in summaries.items():
            print(for_terminal(f"{name}: {summary['verdict']}"))
        overall = f"Signal in {', '.join(signals)}." if signals else "No signal."
        if cautioned:
            overall = f"Caution in {', '.join(cautioned)}: no all-clear. {overall}"
        counts = {name: summary["counts"] for name, summary in summaries.items()}
        if silent := [name for name, each in counts.items() if each["not_assessed"] or each["stopped"]]:
            overall += f" Some series are not assessed, late or stopped in {', '.join(silent)}."
        print(f"{overall} Report: {plan.latest / 'index.html'}")

    check_fresh(plan)
    if signals:
        return SIGNAL
    return NO_ALL_CLEAR if cautioned else 0


def check_fresh(plan: RunPlan) -> None:
    if stale := staleness(plan):
        raise InputError("\n".join(stale))


def staleness(plan: RunPlan) -> list[str]:
    """A message for each published analysis whose data is older than its `max_age_days`."""
    messages = [
        _staleness(name, _summary(plan, name)["data_until"], settings["max_age_days"], settings.get("as_of"))
        for name, settings in plan.resolved["analyses"].items()
        if settings["max_age_days"] is not None
    ]
    return list(filter(None, messages))


def _summary(plan: RunPlan, name: str) -> dict[str, Any]:
    return json.loads((plan.latest / name / "summary.json").read_bytes())


def _staleness(name: str, newest: str | None, allowed: int, as_of: str | None) -> str:
    if newest is None:
        return f"{name}: max_age_days is set, but the data has no dates.\nRemove the setting."
    age = (date.today() - date.fromisoformat(newest)).days
    if age <= allowed:
        return ""
    remedy = "Remove as_of" if as_of else "Check the feed"
    return (
        f"{name}: the data is stale. It ends on {newest}, {age} days ago, and max_age_days is {allowed}.\n"
        f"{remedy}: the report says nothing about the time since."
    )
