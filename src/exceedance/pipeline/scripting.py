"""The arguments that every step's script takes."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exceedance.config.load import load, load_archived
from exceedance.config.project import Project
from exceedance.core.errors import InputError, RunError, exiting_on_faults
from exceedance.storage.atomic import remove

#: The names of the configs that the workflow writes, which give each file by its hash.
STAGED = re.compile(r"(settings|config)\.[0-9a-f]{16}\.yaml")
#: Opens a step's log where the fault is the user's to correct.
BAD_INPUT_HEADING = "The config or the data has a fault:"


def step_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("config", type=Path, help="a config file")
    parser.add_argument("analysis", help="the name of one of its analyses")
    parser.add_argument(
        "--store", type=Path, default=Path(), help="for a config that gives hashes, the folder of its files"
    )
    return parser


def _project(config: Path, store: Path) -> Project:
    return load_archived(config, store) if STAGED.fullmatch(config.name) else load(config)


@contextmanager
def step_arguments(parser: ArgumentParser) -> Iterator[Namespace]:
    """The command line, with the loaded `project` and the analysis's `settings`."""
    given = parser.parse_args()
    with exiting_on_faults():
        try:
            given.project = _project(given.config, given.store)
            if given.analysis not in given.project.analyses:
                names = ", ".join(given.project.analyses)
                raise InputError(f'{given.config.name} has no analysis "{given.analysis}".\nChoose from {names}.')
            given.settings = given.project.analyses[given.analysis]
            yield given
        except InputError:
            print(BAD_INPUT_HEADING, file=sys.stderr)
            raise
        # A job can outlive a run that was killed, and its result must not pass for that of the next.
        if not given.config.exists():
            remove(given.target)
            raise RunError("A later run has replaced the settings of this job.")
