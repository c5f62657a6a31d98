"""The `exceedance` command. Each subcommand imports only what it needs."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from exceedance import __version__
from exceedance.config.mortality import Mortality
from exceedance.core.errors import NO_ALL_CLEAR, InputError, exiting_on_faults
from exceedance.core.text import for_terminal
from exceedance.core.threads import use_one_thread

STATUSES = (
    "Exit status: 0 done; 1 failure or failed verification; 2 bad config or input. Under --fail-on-signal: "
    "3 a signal; 4 no signal, but a caution and so no all-clear."
)
INTERRUPTED = 130


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Under a scheduler's bare locale, a path with an accent could not be opened or logged.
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "exceedance", *sys.argv[1:]])
    use_one_thread()
    # A scheduler's locale may lack the letters of a series' name.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    words = sys.argv[1:]
    ours = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    given = _parser().parse_args(words[:ours], Namespace(passed_on=words[ours + 1 :]))
    try:
        with exiting_on_faults():
            given.command(given)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def run(given: Namespace) -> None:
    """Bring the results up to date. Arguments after -- go to Snakemake."""
    from exceedance.runs.launch.command import launch
    from exceedance.runs.launch.outcome import announce

    plan, has_answered = launch(given.config, given.cores, given.slurm, given.passed_on)
    status = NO_ALL_CLEAR
    if plan.is_published():
        # A graph or a table from Snakemake may be piped to another program.
        with redirect_stdout(sys.stderr if has_answered else sys.stdout):
            status = announce(plan)
    elif given.fail_on_signal:
        print("No run of this config and data is published, so there is no all-clear.", file=sys.stderr)
    if given.fail_on_signal:
        sys.exit(status)


def init(given: Namespace) -> None:
    """Write config.yaml for a data file or, with no file, for the examples."""
    from exceedance.init.first_config import start

    print(for_terminal(start(given.file, Path.cwd(), given.sheet, given.encoding)))


def check(given: Namespace) -> None:
    """Check the config and the data, and summarise them, without fitting."""
    from exceedance.config.load import load
    from exceedance.init.summary import summarise
    from exceedance.pipeline import steps

    faults = []
    for name, settings in load(given.config).analyses.items():
        try:
            print(for_terminal(f"{name}: {summarise(steps.ingest(settings), settings)}"))
        except InputError as error:
            faults.append(f"{name}: {error}")
    if faults:
        raise InputError("\n".join(faults))


def backtest(given: Namespace) -> None:
    """Replay the history of each mortality analysis, and score every model on it."""
    from exceedance.config.load import load
    from exceedance.mortality.report.backtest_text import backtest_text
    from exceedance.pipeline import steps

    analyses = {name: each for name, each in load(given.config).analyses.items() if isinstance(each, Mortality)}
    if not analyses:
        raise InputError(f"{given.config.name} has no mortality analysis.\nFor wells, the report gives the power.")
    for name, settings in analyses.items():
        findings = steps.analyse(settings.model_copy(update={"backtest": True}))
        print(for_terminal(f"{name}: {backtest_text(findings)}\n"))


def update(given: Namespace) -> None:
    """Write the background updates that pass their checks to a file, for you to review."""
    from exceedance.config.groundwater import Groundwater
    from exceedance.config.load import load
    from exceedance.groundwater.background.proposals import write_updates
    from exceedance.pipeline import steps

    analyses = {name: each for name, each in load(given.config).analyses.items() if isinstance(each, Groundwater)}
    if not analyses:
        raise InputError(
            f"{given.config.name} has no groundwater analysis.\nFor deaths, baseline.lag rolls a baseline on."
        )
    for name, settings in analyses.items():
        print(for_terminal(f"{name}: {write_updates(name, steps.analyse(settings), given.config.parent)}"))


def verify(given: Namespace) -> None:
    """Check a run's hashes, recompute it from its archived inputs, and compare."""
    from exceedance.runs.archive.export import opened
    from exceedance.runs.archive.verify import verify

    with opened(given.run) as folder:
        print(for_terminal(verify(folder)))


def export(given: Namespace) -> None:
    """Write a run and its raw inputs as one zip file, which verifies anywhere."""
    from exceedance.runs.archive.export import export

    export(given.run, given.file)
    print(f"Wrote {given.file}. It holds the raw inputs: share it as you would share them.")


def _parser() -> ArgumentParser:
    parser = ArgumentParser("exceedance", description="Prediction limits and surveillance reports.", epilog=STATUSES)
    parser.add_argument("--version", action="version", version=f"exceedance {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    takes = {}
    for command in (run, init, check, backtest, update, verify, export):
        takes[command] = commands.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        takes[command].set_defaults(command=command)
    for command in (run, check, backtest, update):
        takes[command].add_argument("config", nargs="?", type=Path, default="config.yaml", help="default: config.yaml")
    for command in (verify, export):
        takes[command].add_argument("run", type=Path, help="results/latest, or a folder in results/runs")
    takes[run].add_argument("--cores", "-c", type=_count, default=_usable_cores(), help="default: all, up to 8")
    takes[run].add_argument("--fail-on-signal", action="store_true", help="exit 3 on a signal, and 4 on a caution")
    takes[run].add_argument("--slurm", action="store_true", help="submit the jobs to a SLURM cluster")
    takes[init].add_argument("file", nargs="?", type=Path, help="a table of death counts or well results")
    takes[init].add_argument("--sheet", help="the worksheet, or the file in a zip file, that holds the table")
    takes[init].add_argument("--encoding", help="for text that is not in UTF-8, UTF-16 or Windows-1252")
    takes[export].add_argument("file", type=Path, help="the zip file to write")
    return parser


def _count(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def _usable_cores() -> int:
    return min(os.cpu_count() or 1, 8)
