"""Which of the deaths' keys a second file, of population or exposures, is divided by."""

import pandas as pd

from exceedance.core.errors import InputError
from exceedance.core.tables import key_names
from exceedance.core.text import fold


def shared_keys(keys: pd.DataFrame, theirs: pd.DataFrame, file: str, remedy: str) -> list[tuple[str, str]]:
    """Our name and theirs for each of the file's keys. They pair by name or, where both have as many, by place."""
    ours = {fold(name): name for name in key_names(keys)}
    pairs = []
    for place, name in enumerate(key_names(theirs)):
        if fold(name) not in ours and len(ours) != len(key_names(theirs)):
            raise InputError(f'{file} is divided by "{name}", and the deaths are not.\n{remedy}')
        pairs.append((ours.get(fold(name)) or key_names(keys)[place], name))
    return pairs
