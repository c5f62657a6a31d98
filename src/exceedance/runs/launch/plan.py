"""What a run has to make, and the content keys that say whether it is made already. Planning only reads."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from exceedance.config.project import AnyAnalysis, Project
from exceedance.core.errors import InputError
from exceedance.report import pdf
from exceedance.runs.archive import layout
from exceedance.runs.archive.keys import file_hash, key_of, versions

WORK = ".exceedance"
#: In it, the files that several analyses share, as read.
SHEETS = "sheets"
BYTES_PER_SHARD = 2**25
MOST_SHARDS = 1000
#: Roughly how much larger the rows of such a file are as plain text.
EXPANSION = {".gz": 5, ".zip": 5, ".parquet": 10, ".xlsx": 2}
#: Keys of an analysis that no number or figure depends on.
WORDING = ("title", "commentary", "max_age_days")


@dataclass(frozen=True)
class AnalysisPlan:
    #: The hash of all that its tables and figures depend on.
    key: str
    #: The hashes of its files.
    inputs: list[str]
    shards: int
    megabytes: int


@dataclass(frozen=True)
class RunPlan:
    output: str
    #: The hash of the whole config, its files and the software.
    key: str
    #: The config with every default written out, and each file's hash in place of its path.
    resolved: dict[str, Any]
    #: Where each input is, by its hash, and which of them the report reads.
    sources: dict[str, str]
    report_inputs: list[str]
    analyses: dict[str, AnalysisPlan]
    #: The run to compare with, and the number that this one has, or will have, in the archive.
    previous: str | None
    number: int
    #: Runs that were passed over because they have been altered.
    altered: list[str]

    @property
    def report_key(self) -> str:
        return key_of(self.key, self.number, self.previous and Path(self.previous).name)

    @property
    def work(self) -> Path:
        return Path(self.output) / WORK

    @property
    def latest(self) -> Path:
        return Path(self.output) / "latest"

    def config_of(self, name: str) -> dict[str, Any]:
        """A config of one analysis alone, with only what its key covers."""
        return {"analyses": {name: _without_wording(self.resolved["analyses"][name])}}

    def is_published(self) -> bool:
        run = layout.archived_runs(Path(self.output)).get(self.number)
        if run is None or self.latest.resolve() != run.resolve():
            return False
        return layout.manifest_of(run)["key"] == self.key

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "RunPlan":
        given = json.loads(path.read_bytes())
        return cls(**given | {"analyses": {name: AnalysisPlan(**each) for name, each in given["analyses"].items()}})


def make_plan(project: Project, folder: Path) -> RunPlan:
    """`folder` is the one that the config's paths start from."""
    for file in project.files():
        file.check_size()
    if project.report.pdf:
        pdf.browser()
    output = (folder / project.output).resolve()
    if output.is_file():
        raise InputError(f"output is {output}, which is a file.\nName a folder.")

    hashes = {path: file_hash(path) for path in dict.fromkeys(file.path for file in project.files())}
    resolved = project.model_dump(mode="json", exclude={"output", "shards"}, context={"hashes": hashes})
    software = versions()
    key = key_of(resolved, software)
    analyses = {}
    for name, settings in project.analyses.items():
        size = _text_size(settings)
        by_size = min(size // BYTES_PER_SHARD + 1, MOST_SHARDS) if settings.is_sharded else 1
        shards = project.shards or by_size
        own_key = key_of(_without_wording(resolved["analyses"][name]), software, shards)
        inputs = list(dict.fromkeys(hashes[file.path] for file in settings.files()))
        analyses[name] = AnalysisPlan(own_key, inputs, shards, size // 10**6)

    previous, number, altered = _place_in_archive(output, key)
    return RunPlan(
        output=str(output),
        key=key,
        resolved=resolved,
        sources={digest: str(path) for path, digest in hashes.items()},
        report_inputs=[hashes[file.path] for file in project.report.files()],
        analyses=analyses,
        previous=str(previous) if previous else None,
        number=number,
        altered=altered,
    )


def _without_wording(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in WORDING}


def _text_size(settings: AnyAnalysis) -> int:
    return sum(file.path.stat().st_size * EXPANSION.get(file.path.suffix.lower(), 1) for file in settings.input)


def _place_in_archive(output: Path, key: str) -> tuple[Path | None, int, list[str]]:
    """The previous run, this run's number, and the altered runs. The first two stay the same once it is archived."""
    runs = layout.archived_runs(output)
    next_number = max(runs, default=0) + 1
    altered: list[str] = []
    for number, run in reversed(runs.items()):
        if not layout.is_whole(run):
            altered.append(str(run))
            continue
        manifest = layout.manifest_of(run)
        if manifest["key"] != key:
            return run, next_number, altered
        before = run.with_name(manifest["previous"]) if manifest["previous"] else None
        return (before if before and before.is_dir() else None), number, altered
    return None, next_number, altered
