"""Read a config file into checked settings."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from exceedance.config.base import typed_path
from exceedance.config.faults import describe
from exceedance.config.project import KINDS, AnyAnalysis, Project
from exceedance.core.errors import InputError
from exceedance.core.text import decode
from exceedance.storage.atomic import atomic_write

MAX_CONFIG_BYTES = 2**20
MAX_CONFIG_VALUES = 200_000
ANALYSIS_NAME = re.compile(r"\w[\w -]{0,63}")
MERGE = "tag:yaml.org,2002:merge"


class TextLoader(yaml.SafeLoader):
    """Leaves every scalar as text, so that Norway's `NO` and well `010` survive; the settings give types."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag in (MERGE, "tag:yaml.org,2002:null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    # So does a tag such as !!int.
    yaml_constructors = yaml.SafeLoader.yaml_constructors | {
        f"tag:yaml.org,2002:{tag}": yaml.SafeLoader.construct_yaml_str for tag in ("bool", "int", "float", "timestamp")
    }


def load(path: Path, overrides: Mapping[str, Any] | None = None) -> Project:
    """Check the whole config and its files' existence, and report every fault at once.

    The files of a resolved config are in the folder `inputs` beside it.
    """
    given, lines = _read(path)
    return load_given(_override(given, overrides or {}), path.absolute().parent, path.name, lines)


def load_given(
    given: Mapping[str, Any], folder: Path, name: str = "config", lines: dict[tuple[str, ...], int] | None = None
) -> Project:
    """The same for a config that is already read. Its paths start from `folder`."""
    faults = list(_analysis_faults(given, folder))
    try:
        project = Project.model_validate(given, context={"folder": folder, "store": folder / "inputs"})
    except ValidationError as error:
        faults += describe(error, Project)
    else:
        named = {place[-1] for place, _ in faults}
        if "input" not in named:
            faults += [((), _no_such_file(file.path)) for file in project.files() if not file.path.is_file()]
    if faults:
        raise InputError("\n".join(_with_line(name, lines or {}, *fault) for fault in faults))
    return project


def load_archived(path: Path, store: Path, sealed: Mapping[str, Any] | None = None) -> Project:
    """A run's config may come from anyone, so its files are only ever the stored copies: no path in it is followed.

    `sealed` is the same config with its files' hashes, where the published one has none.
    """
    try:
        return Project.model_validate(sealed or _read(path)[0], context={"store": store, "only_stored": True})
    except ValidationError as error:
        raise InputError("\n".join(_with_line(path.name, {}, *fault) for fault in describe(error, Project))) from None


def write_config(config: Mapping[str, Any], path: Path) -> None:
    with atomic_write(path) as partial:
        partial.write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")


def parse_analysis(given: Mapping[str, Any]) -> AnyAnalysis:
    """Check one analysis's keys."""
    kind = KINDS.get(str(given.get("kind")))
    if kind is None:
        raise InputError(f"kind must be one of {', '.join(KINDS)}.")
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        faults = describe(error, kind)
        raise InputError("\n".join(f"{'.'.join(place) or 'settings'}: {text}" for place, text in faults)) from None


def as_resolved_today(resolved: dict[str, Any]) -> dict[str, Any]:
    """An archived analysis as this release would write it, so that a new default or spelling is no changed setting."""
    try:
        return KINDS[resolved["kind"]].model_validate(resolved, context={"store": Path()}).model_dump(mode="json")
    except ValidationError:
        return resolved


def _read(path: Path) -> tuple[dict[str, Any], dict[tuple[str, ...], int]]:
    """The config's values, and the line of each key."""
    if not path.is_file():
        raise InputError(f"{path}: no such config file.\nWrite one with `exceedance init FILE`, or give its path.")
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise InputError(f"{path.name} is over 1 MiB, too large for a config.\nFor a data file, run `exceedance init`.")
    try:
        loader = TextLoader(decode(path.read_bytes()))
        document = loader.get_single_node()
        if not isinstance(document, yaml.MappingNode):
            raise InputError(f"{path.name} holds no settings.\nWrite a config with `exceedance init FILE`.")
        lines = _key_lines(path.name, document)
        return loader.construct_document(document), lines
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path.name}, line {mark.line + 1}" if mark else path.name
        raise InputError(
            f"{place}: not valid YAML: {getattr(error, 'problem', error)}.\n"
            "Indent with spaces, close every bracket, and put text that holds a colon in quotes."
        ) from None


def _key_lines(name: str, document: yaml.Node) -> dict[tuple[str, ...], int]:
    lines: dict[tuple[str, ...], int] = {}
    pending: list[tuple[tuple[str, ...], yaml.Node]] = [((), document)]
    while pending:
        place, node = pending.pop()
        if len(lines) > MAX_CONFIG_VALUES or len(place) > 20:
            raise InputError(f"{name}: the config expands to too many values.\nUse fewer nested YAML aliases.")
        if isinstance(node, yaml.MappingNode):
            children = [(str(key.value), key.start_mark.line + 1, value) for key, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            children = [(str(index), item.start_mark.line + 1, item) for index, item in enumerate(node.value)]
        else:
            continue
        for key, line, value in children:
            child = (*place, key)
            if child in lines:
                raise InputError(f'{name}, line {line}: "{key}" is already set on line {lines[child]}.\nKeep one.')
            lines[child] = line
            pending.append((child, value))
    return lines


def _override(given: Any, overrides: Any) -> Any:
    if isinstance(given, dict) and isinstance(overrides, Mapping):
        return given | {key: _override(given.get(key), value) for key, value in overrides.items()}
    return overrides


def _analysis_faults(given: Mapping[str, Any], folder: Path) -> Iterator[tuple[tuple[str, ...], str]]:
    """Faults in names and input files, found even where the settings have others."""
    analyses = given.get("analyses")
    folders: set[str] = set()
    for name, analysis in analyses.items() if isinstance(analyses, dict) else ():
        place = ("analyses", str(name))
        if not ANALYSIS_NAME.fullmatch(str(name)) or str(name).casefold() in {"sha256sums", *folders}:
            yield place, "the name becomes a folder. Use a distinct one of letters, digits, - and _, and set title."
        folders.add(str(name).casefold())
        if not isinstance(analysis, dict):
            continue
        inputs = analysis.get("input")
        if not inputs:
            yield (*place, "input"), "missing. Name the data file."
        for typed in inputs if isinstance(inputs, list) else [inputs]:
            if isinstance(typed, str) and "\0" not in typed and not (file := folder / typed_path(typed)).is_file():
                yield (*place, "input"), _no_such_file(file)


def _no_such_file(path: Path) -> str:
    return f"there is no file {path}. Relative paths start from the config's folder."


def _with_line(name: str, lines: dict[tuple[str, ...], int], place: tuple[str, ...], text: str) -> str:
    known = next((place[:depth] for depth in range(len(place), 0, -1) if place[:depth] in lines), None)
    where = f"{name}, line {lines[known]}" if known else name
    return f"{where}: {'.'.join(place)}: {text}" if place else f"{where}: {text}"
