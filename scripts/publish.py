"""Archive the reports of a planned run, and make it the latest."""

from argparse import ArgumentParser
from pathlib import Path

from exceedance.errors import exiting_on_faults
from exceedance.runs.plan import Plan
from exceedance.runs.publish import publish

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path, help="the run's plan, a JSON file in the work folder")
    with exiting_on_faults():
        publish(Plan.read(parser.parse_args().plan))
