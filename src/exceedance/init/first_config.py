"""Write a first config, and never over one."""

import shutil
from pathlib import Path

from exceedance.core.errors import InputError
from exceedance.core.places import PROJECT


def start(data: Path | None, folder: Path, sheet: str | None = None, encoding: str | None = None) -> str:
    """Write config.yaml for the data file, or else the examples, and say what the user should know."""
    config = folder / "config.yaml"
    if config.exists() or config.is_symlink():
        raise InputError("config.yaml already exists, and is left as it is.\nRename it, or run this in another folder.")
    if data:
        from exceedance.init.propose import propose

        text, understood, runs = propose(data, folder, sheet, encoding)
    else:
        _copy_examples(folder)
        text = (PROJECT / "config.yaml").read_text(encoding="utf-8")
        understood = "Copied the examples to resources/."
        runs = True
    with config.open("x", encoding="utf-8") as file:
        file.write(text)
    return f"{understood}\nWrote config.yaml. Next: {'exceedance run' if runs else 'correct it, then exceedance check'}"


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
