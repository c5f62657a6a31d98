"""The errors that reach a user as a message and an exit status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

FAILED, BAD_INPUT, SIGNAL = 1, 2, 3


class InputError(ValueError):
    """A fault in the config or the data. The message gives the place, the problem, then the remedy."""


class RunError(RuntimeError):
    """A run that could not be completed through no fault of its config or data."""


@contextmanager
def exiting_on_faults() -> Iterator[None]:
    """End a command with the message alone where a traceback would tell the user nothing."""
    try:
        yield
    except (InputError, RunError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except OSError as error:
        print(f"{error}\nCheck the free space and the permissions, then run again.", file=sys.stderr)
        sys.exit(FAILED)
