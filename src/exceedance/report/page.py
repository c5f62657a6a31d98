"""The report step: an analysis's page, workbook and summary."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from exceedance.config.project import Project
from exceedance.findings import Findings
from exceedance.report import packed, record, workbook
from exceedance.report.digest import Digest
from exceedance.report.index import write_json, write_text
from exceedance.report.inline import figures_by_slot
from exceedance.report.kinds import account_of
from exceedance.report.listing import badge
from exceedance.report.parts import Card, Charts, Headline, Part, Section, Text, present
from exceedance.report.summary import summarise
from exceedance.report.templating import render
from exceedance.report.words import capital, sentence


def write(
    name: str, findings: Findings, project: Project, changes: pd.DataFrame | None, figures_folder: Path, folder: Path
) -> None:
    """`changes` is the comparison with the previous run, or None on a first one."""
    digest = Digest(findings)
    settings = findings.settings
    kind = account_of(settings)
    title = settings.title or (project.title if len(project.analyses) == 1 else capital(name))
    headline = _led_by_cautions(kind.headline(digest), digest.tables["cautions"]["sentence"].tolist())
    figures = figures_by_slot(figures_folder)

    def filled(parts: list[Part]) -> list[Part]:
        return [part for part in parts if not isinstance(part, Charts) or part.slot in figures]

    def sections(*given: Section) -> list[Section]:
        return [replace(section, parts=parts) for section in given if (parts := filled(section.parts))]

    page = render(
        "report.html",
        project,
        project.report.template,
        title=title,
        kind=settings.kind,
        headline=headline,
        commentary=[text.strip() for text in (settings.commentary or "").split("\n\n") if text.strip()],
        figures=figures,
        findings=sections(
            Section("changes", "What changed", record.changes(digest, changes)),
            *kind.findings(digest),
        ),
        cards=[_card(digest, sid, kind.card(digest, sid)) for sid in digest.drawn],
        series_count=len(digest.series),
        explorer=packed.explorer(digest, folder) if len(digest.series) > 1 else None,
        appendices=sections(
            *kind.appendices(digest),
            Section("quality", "Data quality", record.quality(digest)),
            Section("exclusions", "Exclusions", record.exclusions(digest)),
            Section("provenance", "Provenance", record.provenance(digest)),
        ),
        settings=record.settings_text(digest),
        files=record.files(digest, project),
    )
    write_text(folder / "report.html", page)
    write_json(folder / "summary.json", summarise(digest, title, headline, changes))
    workbook.write(digest, title, headline.verdict, changes, folder / "tables.xlsx")


def _led_by_cautions(headline: Headline, cautions: list[str]) -> Headline:
    if not cautions:
        return headline
    return replace(
        headline,
        verdict=f"Caution: {' '.join(cautions)} {headline.verdict}",
        tone="alarm" if headline.tone == "alarm" else "watch",
    )


def _card(digest: Digest, sid: int, parts: list[Part]) -> Card:
    row = digest.series.iloc[sid]
    cautions = present(
        digest.not_assessed[sid] and Text(sentence(row["reason"]), "Not assessed.", "caution"),
        row["stopped"]
        and Text(f"Its last value is from {digest.span([row['latest']], sid)}.", "Late or stopped.", "caution"),
    )
    warning = present(Text(sentence(digest.text("caution")[sid]), "Caution.", "caution"))
    verdict = badge("background" if digest.background[sid] else row["verdict"])
    if "latest_status" in row and not digest.not_assessed[sid]:
        # Any long series has some period above its range, so the latest says more.
        latest = badge(digest.focus["status"].iloc[sid])
        verdict = replace(latest, text=f"{latest.text} in {digest.span(digest.focus['time'].iloc[[sid]], sid)}")
    return Card(sid, digest.labels[sid], verdict, [*cautions, *parts, *warning])
