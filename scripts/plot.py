"""Draw an analysis's figures."""

from pathlib import Path

from exceedance.pipeline import jobs
from exceedance.pipeline.scripting import step_arguments, step_parser

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="what flag wrote, shard by shard")
    parser.add_argument("target", type=Path, help="the new folder to write")
    with step_arguments(parser) as given:
        jobs.plot(jobs.conclude(given.settings, given.sources), given.target)
