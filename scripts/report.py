"""Write an analysis's tables and report."""

from argparse import BooleanOptionalAction
from pathlib import Path

from exceedance import jobs
from exceedance.scripting import step_arguments, step_parser

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="what flag wrote, shard by shard")
    parser.add_argument("figures", type=Path, help="what plot wrote")
    parser.add_argument("target", type=Path, help="the new folder to write")
    parser.add_argument("--previous", type=Path, help="the run to compare with")
    parser.add_argument("--limits", action=BooleanOptionalAction, default=True, help="whether to write limits.csv")
    with step_arguments(parser) as given:
        jobs.report(
            given.project,
            given.analysis,
            given.sources,
            given.figures,
            given.target,
            given.previous,
            with_limits=given.limits,
        )
