"""What a run has to make, and where. Every folder's name holds the key of all that its contents depend on."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exceedance.runs import archive
from exceedance.runs.keys import file_hash, key_of, versions

if TYPE_CHECKING:
    from exceedance.config.project import AnyAnalysis, Project

WORK = ".exceedance"
BYTES_PER_SHARD = 2**25
#: Roughly how much larger the rows of such a file are as plain text.
EXPANSION = {".gz": 5, ".parquet": 10, ".xlsx": 2}
#: Keys of an analysis that no number depends on.
WORDING = ("title", "commentary", "max_age_days")


@dataclass(frozen=True)
class Route:
    """One analysis's way through the rules. Folders are relative to the work folder."""

    tables: str
    figures: str
    report: str
    shards: int
    megabytes: int
    max_age_days: int | None


@dataclass(frozen=True)
class Plan:
    output: str
    key: str
    versions: dict[str, str]
    #: The config with every default written out, and each file's hash in place of its path.
    resolved: dict[str, Any]
    #: Where each input is, by its hash.
    sources: dict[str, str]
    routes: dict[str, Route]
    #: The newest whole run, and whether it is this very one.
    previous: str | None
    archived: bool

    @property
    def work(self) -> Path:
        return Path(self.output) / WORK

    @property
    def latest(self) -> Path:
        return Path(self.output) / "latest"

    @property
    def file(self) -> Path:
        return self.work / f"{self.key}.json"

    @property
    def config(self) -> Path:
        return self.work / f"{self.key}.yaml"

    def is_published(self) -> bool:
        return self.archived and self.latest.resolve() == Path(str(self.previous)).resolve()

    def save(self) -> None:
        self.file.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Plan":
        given = json.loads(path.read_bytes())
        return cls(**given | {"routes": {name: Route(**route) for name, route in given["routes"].items()}})


def make_plan(project: "Project", output: Path) -> Plan:
    hashes = {path: file_hash(path) for path in dict.fromkeys(file.path for file in project.files())}
    resolved = project.model_dump(mode="json", exclude={"output", "shards"}, context={"hashes": hashes})
    software = versions()
    key = key_of(resolved, software)
    previous = _newest_whole_run(output)

    routes = {}
    for name, settings in project.analyses.items():
        size = _text_size(settings)
        shards = project.shards or (1 if settings.kind == "groundwater" else min(size // BYTES_PER_SHARD + 1, 1000))
        numbers = {each: value for each, value in resolved["analyses"][name].items() if each not in WORDING}
        tables = f"steps/{name}.{key_of(numbers, software | {'report_code': ''})}"
        figures = f"{tables}.{key_of(resolved['analyses'][name], software)}"
        report = f"{figures}.{key_of(key, previous and previous.name)}"
        routes[name] = Route(tables, figures, report, shards, size // 10**6, settings.max_age_days)
    return Plan(
        output=str(output),
        key=key,
        versions=software,
        resolved=resolved,
        sources={digest: str(path) for path, digest in hashes.items()},
        routes=routes,
        previous=str(previous) if previous else None,
        archived=previous is not None and archive.manifest_of(previous)["key"] == key,
    )


def _text_size(settings: "AnyAnalysis") -> int:
    return sum(file.path.stat().st_size * EXPANSION.get(file.path.suffix.lower(), 1) for file in settings.input)


def _newest_whole_run(output: Path) -> Path | None:
    for run in reversed(archive.archived_runs(output).values()):
        if archive.is_whole(run):
            return run
        print(f"Passing over {run}, which has been altered. `exceedance verify` shows how.", file=sys.stderr)
    return None
