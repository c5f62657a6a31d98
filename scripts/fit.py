"""Work out the expected values and their limits."""

from pathlib import Path

from exceedance.pipeline import jobs
from exceedance.pipeline.scripting import step_arguments, step_parser

if __name__ == "__main__":
    parser = step_parser(__doc__)
    parser.add_argument("source", type=Path, help="what baseline wrote")
    parser.add_argument("target", type=Path, help="the file to write")
    with step_arguments(parser) as given:
        jobs.fit(given.settings, given.source, given.target)
