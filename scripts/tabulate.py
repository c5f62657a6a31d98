"""Write one shard's lines of limits.csv."""

from argparse import ArgumentParser
from pathlib import Path

from exceedance import jobs
from exceedance.errors import exiting_on_faults

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="what flag wrote")
    parser.add_argument("target", type=Path, help="the file to write")
    with exiting_on_faults():
        jobs.tabulate(**vars(parser.parse_args()))
