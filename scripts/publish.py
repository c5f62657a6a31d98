"""Archive the reports as a run, and make it the latest."""

from argparse import ArgumentParser
from pathlib import Path

from exceedance.core.errors import exiting_on_faults
from exceedance.runs.archive.publish import publish

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="the config in full, as the workflow writes it")
    parser.add_argument("output", type=Path, help="the output folder")
    parser.add_argument("reports", type=Path, nargs="+", help="what report wrote, in the order of the analyses")
    parser.add_argument("--limits", type=Path, nargs="*", default=[], help="what tabulate wrote, beside its report")
    parser.add_argument("--key", required=True, help="the run's content key")
    parser.add_argument("--previous", type=Path, help="the run that the reports compare with")
    parser.add_argument("--store", type=Path, required=True, help="the folder that holds the inputs by their hashes")
    with exiting_on_faults():
        publish(**vars(parser.parse_args()))
