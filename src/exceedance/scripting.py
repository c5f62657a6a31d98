"""The arguments that every step's script takes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exceedance.config.load import load
from exceedance.errors import InputError, exiting_on_faults


def step_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("config", type=Path, help="a config file")
    parser.add_argument("analysis", help="the name of one of its analyses")
    return parser


@contextmanager
def step_arguments(parser: ArgumentParser) -> Iterator[Namespace]:
    """The command line, with the loaded `project` and the analysis's `settings`."""
    given = parser.parse_args()
    with exiting_on_faults():
        given.project = load(given.config)
        if given.analysis not in given.project.analyses:
            names = ", ".join(given.project.analyses)
            raise InputError(f'{given.config.name} has no analysis "{given.analysis}".\nChoose from {names}.')
        given.settings = given.project.analyses[given.analysis]
        yield given
