"""A result's verdict, charts and page for the Python API, by the report's own code."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from exceedance.config.project import Project
from exceedance.core.errors import InputError
from exceedance.core.findings import Findings
from exceedance.core.tables import series_names
from exceedance.core.text import fold, likely, quoted
from exceedance.report.account import view_of
from exceedance.report.index import write_text
from exceedance.report.page import headline_of, page
from exceedance.report.templating import render
from exceedance.storage.atomic import atomic_write


class Presenter:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.view = view_of(findings)
        self.headline = headline_of(self.view)
        self.project = Project.model_construct(analyses={"analysis": findings.settings})

    def first_screen(self) -> str:
        return render("notebook.html", self.project, headline=self.headline)

    def write(self, path: Path) -> Path:
        from exceedance.report.figures import draw

        title = self.findings.settings.title or self.project.title
        with TemporaryDirectory() as figures, atomic_write(path) as partial:
            draw(self.findings, Path(figures))
            write_text(partial, page(self.view, self.project, title, self.headline, Path(figures), None))
        return path

    def figure(self, name: str | None, key: dict[str, Any], chart: str) -> Any:
        from exceedance.report.charts.canvas import house_style

        view = view_of(self.findings)
        view.drawn = [self._sid(name, key)]
        known = []
        with house_style():
            for canvas in filter(None, view.charts()):
                known.append(canvas.slot.partition("-")[0])
                if known[-1] == chart:
                    figure = canvas.finished()
                    # A notebook shows any object that has this method, whether or not pyplot is in use.
                    figure._repr_png_ = lambda figure=figure: _png(figure)  # type: ignore[attr-defined]
                    return figure
        raise InputError(f'This series has no chart "{chart}".\nChoose from {quoted(list(dict.fromkeys(known)))}.')

    def _sid(self, name: str | None, key: dict[str, Any]) -> int:
        view = self.view
        if name is None and not key:
            return view.drawn[0]
        columns = {fold(str(column)): texts for column, texts in view.keys.items()}
        matches = np.ones(len(view.series), dtype=bool)
        for column, value in key.items():
            if fold(column) not in columns:
                raise InputError(f'The series have no key "{column}".\n{likely(column, list(view.keys))}')
            matches &= (columns[fold(column)].astype("str").map(fold) == fold(str(value))).to_numpy()
        if name is not None:
            by_key = series_names(view.keys)
            matches &= [
                fold(name) in (fold(label), fold(plain)) for label, plain in zip(view.labels, by_key, strict=True)
            ]
        if matches.sum() != 1:
            wanted = name or " ".join(map(str, key.values()))
            choices = view.labels[matches] if matches.any() else view.labels
            raise InputError(f'"{wanted}" names {matches.sum() or "no"} series.\n{likely(wanted, choices.tolist())}')
        return int(matches.argmax())


def _png(figure: Any) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
