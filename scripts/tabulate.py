"""Write an analysis's limits.csv."""

from argparse import ArgumentParser
from pathlib import Path

from exceedance.core.errors import exiting_on_faults
from exceedance.pipeline import jobs

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="what flag wrote, shard by shard")
    parser.add_argument("target", type=Path, help="the file to write")
    with exiting_on_faults():
        jobs.tabulate(**vars(parser.parse_args()))
