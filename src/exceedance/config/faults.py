"""Turn pydantic's validation errors into plain sentences."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from exceedance.config.project import KINDS


def describe(error: ValidationError, root: type[BaseModel]) -> list[tuple[tuple[str, ...], str]]:
    """One (place, sentence) for each key at fault."""
    faults: dict[tuple[str, ...], str] = {}
    for detail in error.errors():
        place, keys = _follow(root, detail["loc"])
        faults.setdefault(place, _sentence(detail, place, keys))
    return list(faults.items())


def _follow(root: type[BaseModel], location: tuple[int | str, ...]) -> tuple[tuple[str, ...], list[str]]:
    """The place as the user wrote it, less pydantic's labels for union members, and the keys allowed there."""
    place: list[str] = []
    models = [root]
    keys = list(root.model_fields)
    for depth, part in enumerate(map(str, location)):
        if depth == 2 and location[0] == "analyses" and part in KINDS:
            models = [KINDS[part]]
        elif "[" not in part and part not in ("float", "int", "str", "bool", *(model.__name__ for model in models)):
            place.append(part)
            keys = [key for model in models for key in model.model_fields]
            if fields := [model.model_fields[part] for model in models if part in model.model_fields]:
                models = [inner for field in fields for inner in _models_in(field.annotation)]
    return tuple(place), keys


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _sentence(detail: ErrorDetails, place: tuple[str, ...], keys: list[str]) -> str:
    given = detail["input"]
    match detail["type"]:
        case "extra_forbidden":
            return "unknown key. " + (_likely(place[-1], keys) or f"The keys here are {', '.join(sorted(set(keys)))}.")
        case "missing":
            return "missing. Add it."
        case "union_tag_invalid" | "union_tag_not_found":
            return f"kind must be one of {', '.join(KINDS)}. {_likely(given.get('kind'), list(KINDS))}".strip()
        case "literal_error":
            expected = detail["ctx"]["expected"]
            return f'"{given}" is not one of {expected}. {_likely(given, expected.split(chr(39))[1::2])}'.strip()
        case "value_error":
            return str(detail["ctx"]["error"]).removesuffix(".") + "."
        case "model_type" | "dict_type" | "model_attributes_type":
            return "should hold keys and values, as in {key: value}."
        case _:
            shown = "" if isinstance(given, dict | list) else f', not "{"" if given is None else given}"'
            return f"{detail['msg'].removeprefix('Input ')}{shown}."


def _likely(given: object, choices: list[str]) -> str:
    close = get_close_matches(str(given).casefold(), choices, n=1)
    return f'Did you mean "{close[0]}"?' if close else ""
