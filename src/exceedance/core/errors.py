"""The errors that reach a user as a message and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from exceedance.core.text import for_terminal

#: Exit statuses. The last two are given only under --fail-on-signal.
FAILED = 1
BAD_INPUT = 2
SIGNAL = 3
NO_ALL_CLEAR = 4


class InputError(ValueError):
    """A fault in the config or the data. The message gives the place, the problem, then the remedy."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        #: The key of the config that would settle it, where `init` can propose one.
        self.key = key


class RunError(RuntimeError):
    """A run that could not be completed through no fault of its config or data."""


@contextmanager
def exiting_on_faults() -> Iterator[None]:
    """End a command with the message alone where a traceback would tell the user nothing."""
    try:
        yield
    except (InputError, RunError) as error:
        print(for_terminal(str(error)), file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python must not try to flush to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILED)
    except OSError as error:
        print(f"{error}\nCheck the free space and the permissions, then run again.", file=sys.stderr)
        sys.exit(FAILED)
