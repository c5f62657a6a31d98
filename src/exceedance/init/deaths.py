"""Propose the keys of a mortality analysis."""

import re
from itertools import zip_longest
from typing import Any

import numpy as np

from exceedance.core.text import quoted, words_of
from exceedance.ingest.column import Column, combinations
from exceedance.ingest.timing.dates import Kind
from exceedance.init.survey import MOSTLY, Proposal, Survey, kinds_of, without
from exceedance.init.time_roles import PART_HEADERS, dated, part_named_by, parts_of_the_year
from exceedance.mortality.observations.ages import age_span

DEATH_WORDS = r"death|died|dead|døde|döda|tote|sterbe|gestorb|overled|décès|deces|obit|óbit|defunc|fallec|zgon|kuol"
DEATHS = (r"^(deaths?|dead|count|n)$", DEATH_WORDS, r"observed|count\b|number|anz|antal|value|^val$|all cause")
#: A daily mean is preferred to the highest or the lowest.
TEMPERATURE = (r"^t ?(mean|avg|med)$|(mean|average|avg).*\btemp|\btemp\w* (mean|avg)", r"\btemp(eratur\w*)?\b|^tmax$")
OTHER_COUNTS = r"\b(cases|admissions|visits|notifications|infections|births)\b"
NOT_COUNTS = (
    r"rate|percent|%|expected|estim|esperad|erwart|baseline|lower|upper|exces|average"
    r"|\bdate|^week$|^year$|^cause|place|\bcode|\bid\b"
)
ALL_CAUSES = r"observ|total|\ball\b|alle|gesamt"
KEY_HEADER = r"age|sex|gender|region|countr|state|county|code|group|cause"
NOT_A_KEY = r"week|month|year|date|day|status|note|flag"
CODE = r"[a-z]{0,3}\d+(\.\d+\.[\d.]+|[a-z]\d+)?"
MOST_KEYS = 6
FEWEST_ROWS_OF_A_SERIES = 8
FEWEST_ACROSS = 3


def periods_across(survey: Survey) -> list[Column]:
    """The columns of a table that has a date, a period or a year in each header."""
    levels = zip_longest(*(column.headers or (column.name,) for column in survey.free), fillvalue="")
    kinds = min(map(kinds_of, levels), key=lambda each: (each >= Kind.BLANK).sum(), default=())
    timed = [each for each, kind in zip(survey.free, kinds, strict=True) if kind < Kind.BLANK or kind == Kind.UNKNOWN]
    return timed if len(timed) >= FEWEST_ACROSS else []


def propose_deaths(survey: Survey, time: dict[str, str], proposal: Proposal) -> None:
    columns: dict[str, Any] = dict(time)
    proposal.keys |= {"kind": "mortality", "columns": columns}
    is_wide = _propose_across(survey, proposal)
    told_by = [survey.sheet[name] for name in columns.values() if isinstance(name, str) and survey.sheet.has(name)]
    if not is_wide:
        people = survey.headed(r"^pop|population|exposure|befolk|einwohner", unless="rate|per ")
        columns["population"] = survey.take(survey.numeric(people))
        if temperature := survey.take(survey.numeric(survey.headed(*TEMPERATURE))):
            columns["temperature"] = temperature
            proposal.doubts["columns.temperature"] = "the report then says how many deaths heat and cold explain"
        _propose_value(survey, proposal, survey.headed(*DEATHS, unless=NOT_COUNTS))
        columns["provisional"] = survey.take(survey.headed("provisional|preliminary"))
        for role, pattern in (("registered", "regist"), ("released", "report|releas|vintage|as of")):
            later = [each for each in dated(survey) if re.search(pattern, words_of(each.name))]
            if later and len(later[0].distinct) > 1:
                told_by.append(later[0])
                columns[role] = survey.take(later)
                break
    keys, are_enough = _keys(survey, told_by, is_wide or bool(columns["value"]))
    columns["by"] = [*keys, *columns.get("by", [])]
    if is_wide:
        _unpack_keys(survey, proposal)
    elif not columns["value"]:
        # A column that differs on every row is an identifier.
        identified = any(len(each.distinct) == len(each.codes) for each in survey.headed(r"\bid\b|name"))
        if are_enough and not (identified and not survey.numeric(survey.headed("", unless=r"\bid\b|age"))):
            _propose_value(survey, proposal, survey.headed("", unless=r"\bid\b")[::-1])
            proposal.doubts["columns.value"] = "no header says deaths, so this is a guess"
        if not columns["value"]:
            columns |= {"by": [], "population": None}
            proposal.doubts.pop("columns.value", None)
            proposal.suggest("individuals", True, "each row is one death. Add any groups under columns.by")
    if word := re.search(OTHER_COUNTS, words_of(str(columns.get("value")))):
        proposal.suggest("counted", word[0], "the report's word for what is counted")
    proposal.doubts["columns"] = "value holds the deaths, and by names every column that tells series apart"
    proposal.suggest(
        "baseline",
        {"lag": "1 year"},
        "the latest year is judged by those before it. For a fixed baseline write {end: 2019}",
    )


def _propose_value(survey: Survey, proposal: Proposal, candidates: list[Column]) -> None:
    """Of several columns of deaths, that of all causes. A column of nothing but 0 and 1 is a flag."""
    counts = [each for each in survey.numeric(candidates) if survey.numbers(each).max(initial=0) > 1]
    of_deaths = [each for each in counts if re.search(DEATH_WORDS, words_of(each.name))]
    if len(of_deaths) > 1 and not re.search(DEATHS[0], words_of(counts[0].name)):
        counts = sorted(
            of_deaths, key=lambda each: (not re.search(ALL_CAUSES, words_of(each.name)), -survey.numbers(each).sum())
        )
        proposal.doubts["columns.value"] = f"deaths are also in {quoted([each.name for each in counts[1:]], 4)}"
    named_so = [each for each in survey.numeric(candidates) if re.search(DEATHS[0], words_of(each.name))]
    proposal.keys["columns"]["value"] = survey.take(counts or named_so)


def _propose_across(survey: Survey, proposal: Proposal) -> bool:
    """Where the headers are periods, years, the weeks or months of a year, or age groups."""
    columns = proposal.keys["columns"]
    numeric = survey.numeric(survey.free)
    if not columns and (wide := periods_across(survey)):
        survey.set_aside(wide)
        are_years = (kinds_of([_lowest_header(each) for each in wide]) == Kind.YEARLY).all()
        parts = parts_of_the_year(survey) if are_years else {}
        name = survey.new_name("year" if parts else "period")
        columns |= {"year": name} | parts if parts else {"time": name}
    elif list(columns) == ["year"] and (part := _part_across(survey)):
        wide = [each for each in survey.free if _is_part(_lowest_header(each), part)]
        columns[part] = name = survey.new_name(part)
    elif columns and len(wide := _ages_across(survey, numeric)) >= FEWEST_ACROSS:
        name = survey.new_name("age")
        columns["by"] = [name]
    else:
        return False
    # A second set of the same headers holds something else, such as rates.
    firsts = {id(each) for each in {_lowest_header(each): each for each in reversed(wide)}.values()}
    chosen = [each for each in wide if id(each) in firsts]
    across = {"name": name, "first": survey.name(chosen[0]), "last": survey.name(chosen[-1])}
    proposal.suggest("across", across, "these columns hold counts of deaths")
    survey.set_aside([*wide, *survey.numeric(survey.headed("", unless=KEY_HEADER))])
    return True


def _part_across(survey: Survey) -> str | None:
    headers = [_lowest_header(each) for each in survey.free]
    for part in PART_HEADERS:
        if part == part_named_by([header for header in headers if _is_part(header, part)]):
            return part
    return None


def _is_part(header: str, part: str) -> bool:
    if part == "month" and not header[:1].isdigit() and kinds_of([f"2000-{header}"])[0] == Kind.MONTHLY:
        return True
    return bool(re.fullmatch(r"[Qq][1-4]" if part == "quarter" else r"([^\W\d]+[ .]*)?[0-5]?\d", header))


def _ages_across(survey: Survey, numeric: list[Column]) -> list[Column]:
    """Of several sets, such as D0_14... beside R0_14..., the one with the largest numbers holds the deaths."""
    sets: dict[str, list[Column]] = {}
    for column in numeric:
        header = _lowest_header(column)
        if re.search(r"\d\s*([-–+_]|p$|to|and|or)|(under|<) ?\d", header.casefold()) and age_span(header):
            sets.setdefault(re.sub(r"(?i)(under|<)? ?\d.*", "", header), []).append(column)
    return max(sets.values(), key=lambda each: sum(survey.numbers(one).sum() for one in each), default=[])


def _lowest_header(column: Column) -> str:
    return column.headers[-1] if column.headers else column.name


def _keys(survey: Survey, told_by: list[Column], has_counts: bool) -> tuple[list[str], bool]:
    """The fewest columns that give each row a series and time of its own, and whether they do."""
    rows = len(survey.sheet.lines)
    codes, examples = combinations([np.zeros(rows, dtype=np.int8), *(column.codes for column in told_by)])
    codes_only = [column for column in survey.free if survey.share(column, CODE) > MOSTLY]
    names = without(survey.free, without([*survey.numeric(survey.free), *codes_only], survey.headed(KEY_HEADER)))
    few_codes = [column for column in codes_only if len(column.distinct) <= rows / FEWEST_ROWS_OF_A_SERIES]
    keys: list[str] = []
    # Codes are taken only where names are not enough.
    for labels in (names, few_codes if has_counts else []):
        candidates = [column for column in labels if len(column.distinct) <= rows / 2 or not told_by]
        while candidates and len(keys) < MOST_KEYS and len(examples) < rows:
            trials = [(combinations([codes, column.codes]), column) for column in candidates]
            (finer, more), best = max(trials, key=lambda trial: len(trial[0][1]))
            if len(more) <= len(examples) * 1.01:
                break
            codes = finer
            examples = more
            keys.append(str(survey.take([survey.best_named(best)])))
    # Groups may differ in their dates too, and still be series of their own.
    groups = combinations([np.zeros(rows, dtype=np.int8), *(survey.sheet[name].codes for name in keys)])[0]
    for column in survey.worded(survey.headed(KEY_HEADER, unless=NOT_A_KEY)):
        finer = combinations([groups, column.codes])[0]
        if groups.max() < finer.max() < rows / FEWEST_ROWS_OF_A_SERIES:
            groups = finer
            keys.append(str(survey.take([survey.best_named(column)])))
    return sorted(keys, key=survey.sheet.place), len(examples) > 0.99 * rows


def _unpack_keys(survey: Survey, proposal: Proposal) -> None:
    """A header such as "sex,unit,geo" over cells with as many commas holds several keys."""
    by = proposal.keys["columns"]["by"]
    for name in by[:1]:
        parts = [part.split("\\")[0].strip() for part in name.split(",")]
        if len(parts) > 1 and survey.share(survey.sheet[name], ",".join(["[^,]*"] * len(parts))) > 0.9:
            proposal.keys["split"] = {"column": name, "into": parts}
            by[:1] = parts
