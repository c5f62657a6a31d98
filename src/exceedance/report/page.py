"""The report step: an analysis's page, workbook and summary."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from exceedance.config.project import Project
from exceedance.core.findings import Findings
from exceedance.report import common, news, packed, record, workbook
from exceedance.report.account import account_of, view_of
from exceedance.report.cards import cards
from exceedance.report.index import write_json, write_text
from exceedance.report.inline import figures_by_slot
from exceedance.report.parts import Card, Charts, Headline, Section
from exceedance.report.publication import cautions_in_words
from exceedance.report.summary import summarise
from exceedance.report.templating import render
from exceedance.report.view import View
from exceedance.report.words import capital


def write(name: str, findings: Findings, project: Project, folder: Path) -> None:
    """The folder already has the figures."""
    view = view_of(findings, is_printed=project.report.pdf)
    default_title = project.title if len(project.analyses) == 1 else capital(name)
    title = findings.settings.title or default_title
    headline = headline_of(view)
    write_text(folder / "report.html", page(view, project, title, headline, folder / "figures", folder))
    write_json(folder / "summary.json", summarise(view, title, headline))
    workbook.write(view, title, headline.verdict, folder / "tables.xlsx")


def headline_of(view: View) -> Headline:
    """The first screen. Any caution leads its verdict."""
    headline = account_of(view.findings).headline(view)
    cautions = cautions_in_words(view.verdict.cautions)["sentence"].tolist()
    return replace(headline, verdict=common.WORDS.with_cautions(cautions, headline.verdict))


def page(
    view: View, project: Project, title: str, headline: Headline, figures_folder: Path, folder: Path | None
) -> str:
    """With no `folder`, the page stands alone: it holds every series, and links to no file."""
    account = account_of(view.findings)
    figures = figures_by_slot(figures_folder)
    findings = [Section("changes", "What changed", news.section(view)), *account.findings(view)]
    appendices = [
        *account.appendices(view),
        Section("quality", "Data quality", record.quality(view)),
        Section("exclusions", "Exclusions", record.exclusions(view)),
        Section("provenance", "Provenance", record.provenance(view)),
    ]
    paragraphs = (view.settings.commentary or "").split("\n\n")
    return render(
        "report.html",
        project,
        project.report.template,
        title=title,
        kind=view.settings.kind,
        headline=headline,
        commentary=[text.strip() for text in paragraphs if text.strip()],
        figures=figures,
        findings=_without_empty(findings, set(figures)),
        cards=[_drawn_card(view, sid) for sid in view.drawn],
        series_count=len(view.series),
        explorer=packed.explorer(view, folder),
        is_complete=view.is_complete,
        appendices=_without_empty(appendices, set(figures)),
        settings=record.settings_text(view, project),
        files=record.files(view, project) if folder else [],
    )


def _without_empty(sections: list[Section], drawn_slots: set[str]) -> list[Section]:
    kept = []
    for section in sections:
        parts = [part for part in section.parts if not isinstance(part, Charts) or part.slot in drawn_slots]
        if parts:
            kept.append(replace(section, parts=parts))
    return kept


def _drawn_card(view: View, sid: int) -> Card:
    [card] = cards(view, np.array([sid]))
    charts = [Charts(f"{name}-{sid}") for name in ("series", "smoothed", "cumulative")]
    extras = account_of(view.findings).extras(view, sid)
    return replace(card, parts=[*charts, *card.parts, *extras])
