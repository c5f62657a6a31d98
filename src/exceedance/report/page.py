"""The report step: an analysis's page, workbook and summary."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from exceedance.config.project import Project
from exceedance.findings import Findings
from exceedance.report import news, packed, record, workbook
from exceedance.report.cards import cards
from exceedance.report.digest import Digest
from exceedance.report.index import write_json, write_text
from exceedance.report.inline import figures_by_slot
from exceedance.report.kinds import account_of
from exceedance.report.parts import Card, Charts, Headline, Part, Section
from exceedance.report.summary import summarise
from exceedance.report.templating import render
from exceedance.report.words import capital


def write(
    name: str, findings: Findings, project: Project, changes: pd.DataFrame | None, figures_folder: Path, folder: Path
) -> None:
    """`changes` is the comparison with the previous run, or None on a first one."""
    digest = Digest(findings, is_printed=project.report.pdf)
    title = findings.settings.title or (project.title if len(project.analyses) == 1 else capital(name))
    headline = headline_of(digest)
    write_text(folder / "report.html", page(digest, project, title, headline, changes, figures_folder, folder))
    write_json(folder / "summary.json", summarise(digest, title, headline, changes))
    workbook.write(digest, title, headline.verdict, changes, folder / "tables.xlsx")


def headline_of(digest: Digest) -> Headline:
    """Any caution leads the verdict."""
    headline = account_of(digest.settings).headline(digest)
    if not (cautions := digest.tables["cautions"]["sentence"].tolist()):
        return headline
    return replace(
        headline,
        verdict=f"Caution: {' '.join(cautions)} {headline.verdict}",
        tone="alarm" if headline.tone == "alarm" else "watch",
    )


def page(
    digest: Digest,
    project: Project,
    title: str,
    headline: Headline,
    changes: pd.DataFrame | None,
    figures_folder: Path,
    folder: Path | None,
) -> str:
    """With no `folder`, the page stands alone: it holds every series, and links to no file."""
    settings = digest.settings
    kind = account_of(settings)
    figures = figures_by_slot(figures_folder)

    def filled(parts: list[Part]) -> list[Part]:
        return [part for part in parts if not isinstance(part, Charts) or part.slot in figures]

    def sections(*given: Section) -> list[Section]:
        return [replace(section, parts=parts) for section in given if (parts := filled(section.parts))]

    return render(
        "report.html",
        project,
        project.report.template,
        title=title,
        kind=settings.kind,
        headline=headline,
        commentary=[text.strip() for text in (settings.commentary or "").split("\n\n") if text.strip()],
        figures=figures,
        findings=sections(
            Section("changes", "What changed", news.section(digest, changes)),
            *kind.findings(digest),
        ),
        cards=[_drawn_card(digest, sid) for sid in digest.drawn],
        series_count=len(digest.series),
        explorer=packed.explorer(digest, folder),
        is_complete=digest.is_complete,
        appendices=sections(
            *kind.appendices(digest),
            Section("quality", "Data quality", record.quality(digest)),
            Section("exclusions", "Exclusions", record.exclusions(digest)),
            Section("provenance", "Provenance", record.provenance(digest)),
        ),
        settings=record.settings_text(digest, project),
        files=record.files(digest, project) if folder else [],
    )


def _drawn_card(digest: Digest, sid: int) -> Card:
    [card] = cards(digest, np.array([sid]))
    charts = [Charts(f"{name}-{sid}") for name in ("series", "smoothed", "cumulative")]
    return replace(card, parts=[*charts, *card.parts, *account_of(digest.settings).extras(digest, sid)])
