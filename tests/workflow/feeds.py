"""A feed's issues, archived one after another in this process. Only tables are written, so each takes a moment."""

import copy
import hashlib
import json

from exceedance.config.load import write_config
from exceedance.errors import NO_ALL_CLEAR, SIGNAL
from exceedance.runs import archive
from exceedance.runs.changes import changes_since
from exceedance.runs.feed import with_cautions_since
from exceedance.storage.csv import write_csv
from exceedance.tables import stacked, with_keys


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
        tables = {"limits": stacked(list(findings.limits_in_blocks()))}
        if self.last:
            tables["changes"] = changes_since(self.last, "feed", findings)
            findings = with_cautions_since(findings, tables["changes"])
        (run / "feed").mkdir(parents=True)
        for name, table in (findings.tables | tables).items():
            with (run / "feed" / f"{name}.csv").open("wb") as file:
                write_csv(with_keys(table, findings.tables["keys"]), file)
        hashes = dict.fromkeys((file.path for file in findings.settings.input), digest)
        settings = findings.settings.model_dump(mode="json", context={"hashes": hashes})
        write_config({"analyses": {"feed": settings}}, run / archive.CONFIG)
        manifest = {"previous": self.last and self.last.name, "files": archive.hashes_in(run)}
        (run / archive.MANIFEST).write_text(json.dumps(manifest))
        (run / archive.SUMS).write_bytes(archive.sums_text(archive.hashes_in(run)))
        self.last = run
        return findings


def status_of(findings):
    """That of `--fail-on-signal`."""
    if findings.tables["series"]["signal"].any():
        return SIGNAL
    return NO_ALL_CLEAR if findings.cautions else 0
