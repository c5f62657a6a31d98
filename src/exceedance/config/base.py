"""Building blocks that every kind of analysis shares."""

import os
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializationInfo,
    ValidationInfo,
    field_serializer,
    model_validator,
)

from exceedance.core.errors import InputError

T = TypeVar("T")
MAX_BYTES = 4 * 2**30

Method = Literal["frequentist", "bootstrap", "bayesian"]
Side = Literal["two-sided", "upper", "lower"]
Probability = Annotated[float, Field(gt=0, lt=1)]
Level = Annotated[float, Field(ge=0.5, lt=1)]


def _as_list(given: Any) -> Any:
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


#: One value or several; always a list once read.
Several = Annotated[list[T], BeforeValidator(_as_list)]

WEEK = re.compile(r"(\d{4})-?W(\d{1,2})", re.IGNORECASE)
MONTH_OR_DAY = re.compile(r"(\d{4})-(\d{1,2})(?:-(\d{1,2}))?")
NUMBER = re.compile(r"\d+(\.\d+)?")


def _checked_moment(text: str) -> str:
    if week := WEEK.fullmatch(text):
        if 1 <= int(week[2]) <= 53:
            return f"{week[1]}-W{int(week[2]):02}"
    elif day := MONTH_OR_DAY.fullmatch(text):
        spelled = date(int(day[1]), int(day[2]), int(day[3] or 1)).isoformat()
        return spelled if day[3] else spelled[:7]
    elif NUMBER.fullmatch(text):
        return text
    raise ValueError(f'"{text}" is not a time. Write 2020, 2020-03, 2020-W11, 2020-03-15 or an event number')


#: A year, month, week, day or event number, as text in one spelling.
Moment = Annotated[
    str, BeforeValidator(lambda given: str(given).strip().removesuffix(" 00:00:00")), AfterValidator(_checked_moment)
]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    def files(self) -> Iterator["File"]:
        """Every file that these settings name, at any depth."""
        pending = [value for _, value in self]
        while pending:
            value = pending.pop(0)
            if isinstance(value, File):
                yield value
            elif isinstance(value, Settings):
                yield from value.files()
            elif isinstance(value, list | dict):
                pending += value.values() if isinstance(value, dict) else value


def typed_path(given: str | Path) -> Path:
    """With the home folder for ~. That of an unknown user stays as typed, as in a shell."""
    text = str(given)
    if "\0" in text:
        raise ValueError("a path cannot hold a NUL character")
    return Path(os.path.expanduser(text))  # noqa: PTH111


class File(Settings):
    """A file named in the config. Outputs and messages show `name`, never `path`.

    A resolved config gives the name and the hash, and the file is then the copy stored under that hash.
    """

    name: str
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    path: Path = Field(exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _locate(cls, given: Any, info: ValidationInfo) -> Any:
        context = info.context or {}
        if isinstance(given, dict) and "store" in context:
            return given | {"path": context["store"] / str(given.get("sha256"))}
        if not isinstance(given, str | Path):
            return given
        if context.get("only_stored"):
            raise ValueError("an archived config gives a file's hash, not its path")
        typed = typed_path(given)
        folder = context.get("folder", Path.cwd())
        outside = typed.is_absolute() or ".." in typed.parts
        return {"name": typed.name if outside else typed.as_posix(), "path": folder / typed}

    def check_size(self, unpacked: int = 0) -> None:
        if not self.path.is_file():
            raise InputError(f"There is no file {self.path}.\nCorrect the path.")
        if max(self.path.stat().st_size, unpacked) > MAX_BYTES:
            raise InputError(f"{self.name} holds over {MAX_BYTES >> 30} GiB.\nSplit its series among several analyses.")

    @field_serializer("sha256")
    def _hash_as_read(self, known: str | None, info: SerializationInfo) -> str | None:
        return (info.context or {}).get("hashes", {}).get(self.path, known)


def without_hashes(resolved: Any) -> Any:
    """Settings as written out, with each file by its name alone."""
    if isinstance(resolved, list):
        return [without_hashes(each) for each in resolved]
    if not isinstance(resolved, dict):
        return resolved
    if resolved.keys() == {"name", "sha256"}:
        return resolved["name"]
    return {key: without_hashes(value) for key, value in resolved.items()}


class Window(Settings):
    """A span of time with both ends included."""

    start: Moment | None = None
    end: Moment | None = None


class Exclusion(Window):
    start: Moment
    end: Moment
    reason: str


class Prior(Settings):
    """An informative normal-inverse-gamma prior, in the units that the model is fitted in.

    `mean` and `sd` hold one number per coefficient, the intercept first. `sigma` is a guess at the residual standard
    deviation that counts for as much as `weight` observations.
    """

    mean: Several[float]
    sd: Several[Annotated[float, Field(gt=0)]]
    sigma: float = Field(gt=0)
    weight: float = Field(default=2, gt=0)

    @model_validator(mode="after")
    def _one_sd_per_mean(self) -> "Prior":
        if len(self.mean) != len(self.sd):
            raise ValueError("mean and sd need one number each per coefficient")
        return self


class Analysis(Settings):
    """Keys that every kind takes, besides those for reading its input."""

    #: Whether its series run along time, and whether they can be shared out among jobs.
    is_timed: ClassVar[bool] = True
    is_sharded: ClassVar[bool] = True

    title: str | None = None
    commentary: str | None = None
    method: Annotated[
        Several[Method], Field(min_length=1), AfterValidator(lambda methods: list(dict.fromkeys(methods)))
    ] = ["frequentist"]
    draws: int = Field(default=4000, ge=100, le=1_000_000)
    prior: Prior | None = None
    seed: int = Field(default=1, ge=0)
    max_age_days: int | None = Field(default=None, ge=0)
    #: Series that are no longer expected, each by one or more parts of its key: "MW-3" or "MW-3, Zinc".
    retired: Several[str] = []

    @property
    def signal_statuses(self) -> tuple[str, ...]:
        """The statuses of a monitored value that count as an exceedance."""
        return "above", "below"
