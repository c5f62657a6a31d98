"""Compare the observations with their limits."""

from pathlib import Path

from exceedance.pipeline import jobs
from exceedance.pipeline.scripting import step_arguments, step_parser

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("source", type=Path, help="what fit wrote")
    parser.add_argument("target", type=Path, help="the file to write")
    parser.add_argument("--shared", type=Path, nargs="+", default=(), help="what fit wrote beside each shard")
    with step_arguments(parser) as given:
        jobs.flag(given.settings, given.source, given.target, given.shared)
