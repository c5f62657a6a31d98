"""A feed's issues, archived one after another in this process. Only tables are written, so each takes a moment."""

import copy
import hashlib
import json

from exceedance.config.load import write_config
from exceedance.core.errors import NO_ALL_CLEAR, SIGNAL
from exceedance.core.tables import stack_frames, with_keys
from exceedance.report.publication import published_tables
from exceedance.runs.archive import layout
from exceedance.runs.changes.compare import compare
from exceedance.storage.csv import write_csv


class Archive:
    def __init__(self, folder):
        self.runs = folder / "runs"
        self.last = None

    def branch(self):
        """The same history, to which other issues can be added."""
        return copy.copy(self)

    def add(self, findings):
        """Archive the findings as a run on new data, and return them with the cautions that earlier runs show."""
        run = self.runs / f"{len(list(self.runs.glob('*'))):04}"
        digest = hashlib.sha256(run.name.encode()).hexdigest()
        tables = {"limits": stack_frames(list(findings.limits_in_blocks()))}
        if self.last:
            findings = compare(findings, self.last, "feed")
        (run / "feed").mkdir(parents=True)
        for name, table in (published_tables(findings) | tables).items():
            with (run / "feed" / f"{name}.csv").open("wb") as file:
                write_csv(with_keys(table, findings.tables["keys"]), file)
        hashes = dict.fromkeys((file.path for file in findings.settings.input), digest)
        settings = findings.settings.model_dump(mode="json", context={"hashes": hashes})
        write_config({"analyses": {"feed": settings}}, run / layout.CONFIG)
        manifest = {"previous": self.last and self.last.name, "files": layout.hashes_in(run)}
        (run / layout.MANIFEST).write_text(json.dumps(manifest))
        (run / layout.SUMS).write_bytes(layout.sums_text(layout.hashes_in(run)))
        self.last = run
        return findings


def status_of(findings):
    """That of `--fail-on-signal`."""
    if findings.verdict.signal:
        return SIGNAL
    return NO_ALL_CLEAR if findings.verdict.cautions else 0
