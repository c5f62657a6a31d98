"""Give each observation of a shard its role: baseline, excluded or monitored."""

from pathlib import Path

from exceedance.pipeline import jobs
from exceedance.pipeline.scripting import step_arguments, step_parser

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("source", type=Path, help="what ingest wrote")
    parser.add_argument("target", type=Path, help="the file to write")
    parser.add_argument("--shard", type=int, nargs=2, default=(1, 1), metavar=("NUMBER", "OF"))
    with step_arguments(parser) as given:
        jobs.baseline(given.settings, given.source, given.target, *given.shard)
