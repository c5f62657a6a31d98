"""Read an analysis's input into blocks of tidy observations."""

from pathlib import Path

from exceedance.pipeline import jobs
from exceedance.pipeline.scripting import step_arguments, step_parser

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("target", type=Path, help="the file to write")
    parser.add_argument("--sheets", type=Path, help="where a run's analyses share what they have read")
    with step_arguments(parser) as given:
        jobs.ingest(given.settings, given.target, given.sheets)
