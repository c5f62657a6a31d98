"""Write a first config, and never over one."""

import shutil
from pathlib import Path

from exceedance.errors import InputError
from exceedance.places import PROJECT


def start(data: Path | None, folder: Path) -> str:
    """Write config.yaml for the data file, or else the examples, and say what the user should know."""
    config = folder / "config.yaml"
    if config.exists() or config.is_symlink():
        raise InputError("config.yaml already exists, and is left as it is.\nRename it, or run this in another folder.")
    if data:
        from exceedance.starting.propose import propose

        text, understood = propose(data, folder)
    else:
        _copy_examples(folder)
        text, understood = (PROJECT / "config.yaml").read_text(encoding="utf-8"), "Copied the examples to resources/."
    with config.open("x", encoding="utf-8") as file:
        file.write(text)
    return f"{understood}\nWrote config.yaml. Next: exceedance run"


def _copy_examples(folder: Path) -> None:
    copies = {example: folder / "resources" / example.name for example in sorted((PROJECT / "resources").iterdir())}
    for example, copy in copies.items():
        if copy.exists() and copy.read_bytes() != example.read_bytes():
            raise InputError(
                f"resources/{copy.name} already exists, and is left as it is.\nRun this in another folder."
            )
    (folder / "resources").mkdir(exist_ok=True)
    for example, copy in copies.items():
        if not copy.exists():
            shutil.copyfile(example, copy)
