"""Compare an analysis with its previous run, and write its tables and report."""

from argparse import BooleanOptionalAction
from pathlib import Path

from exceedance.pipeline import jobs
from exceedance.pipeline.scripting import step_arguments, step_parser
from exceedance.runs.changes.compare import compare

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="what flag wrote, shard by shard")
    parser.add_argument("figures", type=Path, help="what plot wrote")
    parser.add_argument("target", type=Path, help="the new folder to write")
    parser.add_argument("--previous", type=Path, help="the run to compare with")
    parser.add_argument("--limits", action=BooleanOptionalAction, default=True, help="whether to write limits.csv")
    with step_arguments(parser) as given:
        findings = jobs.conclude(given.settings, given.sources)
        if given.previous:
            findings = compare(findings, given.previous, given.analysis)
        limits_from = given.sources if given.limits else ()
        jobs.report(given.project, given.analysis, findings, given.figures, given.target, limits_from)
