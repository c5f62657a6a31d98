"""The tables of a mortality analysis."""

from collections.abc import Sequence

from exceedance.schema import common
from exceedance.schema.columns import (
    Column,
    Table,
    chance,
    combining,
    each,
    flag,
    number,
    only,
    safe,
    score,
    text,
    time,
    whole,
)

PEOPLE = "with a population"
HIDING = "with `suppress`"
HIDDEN = only(HIDING, {"hidden": safe(whole("How many hidden counts it holds"))})
P_SCORE = {"p_score": score("The excess as a percentage of the expected")}
EXCESS = {"excess": number("Observed less expected"), **P_SCORE}
EXCESS_LIMITS = each("excess_lower excess_upper", safe(number("The limits of the excess")))
TOLL = {
    "observed": number("Its deaths"),
    "calm_expected": safe(number("Those expected in calm times")),
    "toll": number("Observed less those"),
}
SPAN = each("start end", time("Its ends"))
PER = "Per 100,000 people"
BOUNDS = each("observed_lower observed_upper", safe(number("Bounds on a count that is corrected or approximate")))

EXPOSED = "with [exposures](exposures.md)"
CAUSES = ("heat", "cold", "influenza")


def attributable(causes: Sequence[str] = CAUSES, tolls: bool = True) -> dict[str, Column]:
    """The columns of these causes' deaths."""
    limits = " ".join(f"{cause}_deaths_{end}" for cause in causes for end in ("lower", "upper"))
    columns = {
        **each(" ".join(f"{cause}_deaths" for cause in causes), number("The deaths due to each")),
        **each(limits, number("Their limits")),
        **each(" ".join(f"{cause}_toll" for cause in causes if tolls), number("The part that is over the calm level")),
    }
    return only(EXPOSED, columns)


def explaining(causes: Sequence[str] = CAUSES) -> dict[str, Column]:
    """The columns that exposures add to the limits."""
    explained = each("explained explained_lower explained_upper", safe(number("The deaths to be expected, given them")))
    temperature = {
        "temperature": safe(number("The period's mean")),
        "heat_beyond_baseline": safe(number("By how many degrees its hottest value passed the baseline's, or 0")),
    }
    return only(EXPOSED, (explained if causes else {}) | (temperature if "heat" in causes else {})) | attributable(
        causes
    )


LACKING = only(EXPOSED, {"exposure_missing": safe(whole("How many of its periods lack an exposure"))})

OBSERVATIONS = Table(
    "Each series and period",
    {
        "time": time("The file's date, or the period's first day"),
        "value": combining(number("The count. One that is missing is NaN"), "deaths", "deaths"),
        "provisional": combining(flag("Whether the file or the config calls it so"), "any", "any"),
    },
    working={
        "population": combining(number("People"), "people", "mean"),
        **each("registered released", time("When the row's count became known")),
        **each("file line", whole("Where it was read, until the periods are whole")),
        "period": whole("The period's number"),
        **each("role note", text("From the baseline step")),
        "holiday_factor": number("What holidays multiply the expected count by"),
        "searched": flag("Whether it may be taken for a shock"),
        "held_out": flag("Whether no model may learn from it"),
        **each("incomplete unfinished", flag("Still being registered; and not corrected for that either")),
        # Delays are corrected for, and counts hidden, once the periods are whole. These need no rule over time.
        "uncorrected": combining(flag("Whether it is provisional and not corrected"), "any"),
        "reported": combining(number("The count so far"), "deaths"),
        **each("delay_reach delay_floor", combining(number("The doubt in its correction"), "doubt")),
        "hidden": combining(number("How many hidden counts it holds"), "tally"),
        **each("least most", combining(number("What it can then be"), "deaths")),
        **each("band_least band_most", combining(number("Its part of the widest total's band"), "tally")),
    },
)

TABLES = {
    "limits": Table(
        "Each series, period and method",
        {
            "time": time("The file's date, or the period's first day"),
            **common.LIMITS,
            "provisional": safe(flag("Whether deaths may still be added")),
            "unfinished": flag("Whether it is provisional and not corrected"),
            "alarm": flag("Whether the series is in [alarm](alarm.md)"),
            "alarm_level": text("`raised` or `exceptional`, in an alarm"),
            "calm_expected": safe(
                number("The [calm level](calm.md): the deaths expected with no epidemic or heatwave")
            ),
            "calm_upper": safe(number("Its upper limit")),
            "calm_p": chance("Like `alarm_p`, against the calm level"),
            "alarm_p": chance(
                "The chance in ordinary times of evidence this strong, from this period and earlier ones"
            ),
            **only("with `holidays`", {"holiday_factor": safe(number("What holidays multiply the expected count by"))}),
            "z": score("How unusual the count is, on a standard normal scale"),
            **EXCESS,
            **each(
                "cumulative_excess cumulative_excess_lower cumulative_excess_upper",
                number("The same, added up through the monitored period"),
            ),
            **each("cumulative_p_score cumulative_z", score("The scores of that sum")),
            **only(PEOPLE, {"population": safe(number("People"))}),
            **only(PEOPLE, each("observed_rate excess_rate cumulative_excess_rate", number(PER))),
            **only(
                PEOPLE, each("expected_rate lower_rate upper_rate mean_lower_rate mean_upper_rate", safe(number(PER)))
            ),
            **only(
                "with `totals` or `monitor.end`",
                {"smoothed_p_score": score("The P-score, as a triangular moving average")},
            ),
            **only("with a delay", {"reported": number("The count so far")}),
            **only("with a delay or `suppress`", BOUNDS),
            **only("under `euromomo`", {"upper_z4": safe(number("The limit at a z-score of 4"))}),
            **explaining(),
            **only(HIDING, {"suppressed": flag("Whether the count is not shown")}),
            **HIDDEN,
        },
        working=OBSERVATIONS.columns | OBSERVATIONS.working | {"muted": text("Why the model allows no flag")},
    ),
    "series": Table(
        "Each series",
        {
            "frequency": text("`daily` to `yearly`"),
            "calendar": text("`iso` or `mmwr`"),
            **common.SERIES,
            **common.RETIRED,
            **each("baseline_start baseline_end monitor_start monitor_end", time("The windows as used")),
            "latest": time("The time of its last count"),
            "recent_gaps": whole("How many of the 52 periods before that have no count"),
            "state": text("Now: `alarm`, `above`, `below`, `within`, `not_assessed` or `stopped`"),
            "state_time": time("The period that the state is about"),
            "latest_status": text("That count's status"),
            **each("latest_observed latest_expected", number("Its deaths")),
            "latest_z": score("Its z-score"),
            "latest_provisional": flag("Whether it is provisional"),
            "outside": flag("Whether its latest count is beyond its limit, alarm or no alarm"),
            "alarm_level": text("The latest, as in limits.csv"),
            **each("alarm_p calm_p", chance("Likewise")),
            "alarm_kind": text("`spike` or `sustained`, where it is in alarm"),
            **each("alarm_start alarm_end", time("The onset of that event, and its latest period in alarm")),
            "alarm_excess": number("Its excess deaths so far"),
            "alarm_may_be_older": flag("Whether it was under way when monitoring began, so that both may be too low"),
            **each("assessed above below", whole("How many monitored periods were judged, and with what result")),
            **EXCESS,
            **EXCESS_LIMITS,
            "z": score("The z-score of the whole period's excess"),
            "drift": score("Where it has [drifted](operations.md#cautions), the P-score of its last half year"),
            "excess_end": time("The last period in that excess"),
            **each("p_value q_value", chance("The chance of a latest count so high, and its false discovery rate")),
            **only("under some models", each("sigma residual_variance dispersion theta", number("The fitted scatter"))),
            **only(
                EXPOSED, each("temperature_chance influenza_chance", score("The probability that it has an effect"))
            ),
            **only(
                EXPOSED, {"least_mortality_temperature": number("Above it deaths are due to heat, and below to cold")}
            ),
            **only(EXPOSED, {"degrees": text("`celsius` or `fahrenheit`: the unit of every temperature")}),
            **only("with deaths of unknown date", {"unplaced": number("How many")}),
            **HIDDEN,
        },
        working={
            "family": whole("Series that must stay in one block share a number"),
            "offset": whole("How many days into its period a date lies"),
            **each("replayed shock_kept is_total", flag("For the backtest, the remarks and the alarm")),
            "last_status": text("That of its newest count, before it is known whether the series has stopped"),
            "last_time": time("When"),
            "last_outside": flag("Likewise"),
            **each("lately_p_score lately_z", number("The scores of its last half year, if that kept to one side")),
            "recent": whole("How many of its newest counts were tested"),
            "exposed_until": time("The last day with a temperature"),
            "looks_ahead": flag("Whether it has periods beyond the data"),
            **each("is_judged is_short is_copy", flag("What its last complete count shows of the feed")),
            **each("low_chance repeat_chance pair_observed pair_expected", number("Likewise")),
        },
    ),
    "totals": Table(
        "Each series, window and method",
        {
            **SPAN,
            **common.METHOD,
            "window": text("`year`, `whole`, `given` or `season`"),
            "observed": number("The deaths"),
            **common.PREDICTION,
            **EXCESS,
            **EXCESS_LIMITS,
            "sd": safe(number("That of the normal distribution with the same limits")),
            "z": score("The z-score"),
            **each("periods missing provisional", safe(whole("How many periods it has, lacks, and has provisionally"))),
            "status": text("As in limits.csv"),
            **only(PEOPLE, {"population": safe(number("People, on average"))}),
            **only(PEOPLE, each("observed_rate excess_rate excess_lower_rate excess_upper_rate", number(PER))),
            **only(PEOPLE, {"expected_rate": safe(number(PER))}),
            **attributable(tolls=False),
            **LACKING,
            **only(HIDING, BOUNDS),
            **HIDDEN,
        },
    ),
    "events": Table(
        "Each [event](alarm.md#events) that had an alarm, or has a clear toll",
        {
            **each("start end peak", time("Its onset, its last period so far, and its worst")),
            "periods": safe(whole("Its length")),
            "kind": text("`spike` or `sustained`"),
            "ongoing": flag("Whether it reaches the last count that was judged, and its series goes on"),
            "alarm_level": text("The highest that it reached. Empty in the baseline, where no alarm sounds"),
            "first_alarm": time("The first period in alarm. Empty where it began before the monitored periods"),
            **TOLL,
            **each("toll_lower toll_upper", number("The limits of the toll")),
            "expected": safe(number("The deaths expected in an ordinary year")),
            "excess": EXCESS["excess"],
            **EXCESS_LIMITS,
            **attributable(),
            **LACKING,
            **HIDDEN,
        },
        working=each(
            "is_clear is_watched may_be_older", flag("Whether its toll is clear, and its onset monitored or in doubt")
        ),
    ),
    "season_tolls": Table(
        "Each October to April, and each May to September, of a series with a calm level",
        {
            **SPAN,
            "periods": safe(whole("How many periods were counted")),
            "ongoing": flag("Whether the data ends within it"),
            **TOLL,
            "p_score": score("The toll as a percentage of the calm level"),
            "rank": safe(whole("1 for the largest toll among it and the same season of earlier years")),
            "compared": safe(whole("How many seasons those are. One that is ongoing is compared up to the same day")),
            **attributable(),
            **LACKING,
            **HIDDEN,
        },
    ),
    "temperature_risk": Table(
        "Each point of the curve of a series on which the temperature has an effect",
        {
            "temperature": number("That of a day, or of a week where they are weekly"),
            "risk": number("The deaths that follow it, over those at the temperature of least mortality"),
            **each("risk_lower risk_upper", number("Its limits")),
        },
    ),
    "exposure_gaps": Table(
        "With exposures, each span that has counts but lacks one",
        {"exposure": text("`temperature`, or an indicator's header"), **SPAN, "days": whole("Its length")},
    ),
    "episodes": Table(
        "Each run of periods above the limit",
        {
            **SPAN,
            "periods": safe(whole("Its length")),
            "observed": number("Its deaths"),
            "expected": safe(number("Those expected")),
            **EXCESS,
            "peak": time("Its most unusual period"),
            "peak_z": score("That period's z-score"),
            "ongoing": flag(
                "Whether it reaches the newest data: no complete period has ended it, and its series goes on"
            ),
            **HIDDEN,
        },
    ),
    "chance": Table(
        "The latest period, and the whole monitored one",
        {
            "scope": text("`latest` or `monitored`"),
            **each("tests flagged", whole("How many counts were judged, and flagged")),
            "expected_by_chance": number("How many flags chance would give"),
            "discoveries": number("How many stand at a false discovery rate of 5%"),
        },
    ),
    "exclusions": Table(
        "Each span left out of a baseline",
        {**SPAN, "periods": whole("Its length"), "reason": text("Why"), **P_SCORE},
    ),
    "windows": Table(
        "Each start of the baseline that was tried",
        {
            "start": time("Its first period"),
            "years": number("Its usable years"),
            "error": number("Its mean error a year ahead, as a share"),
            "outcome": text("Whether it was chosen"),
        },
    ),
    "sensitivity": Table(
        "Each other model and length of baseline",
        {"model": text("The model"), "years": number("The length"), "expected": number("The total"), **EXCESS},
    ),
    "second_opinion": Table(
        "For yearly counts under another model, each year under the calibrated one",
        {
            "time": time("The year"),
            "observed": number("Its deaths"),
            **common.PREDICTION,
            **each("status own_status", text("Under the calibrated model, and under the one in use")),
            **HIDDEN,
        },
    ),
    "backtest": Table(
        "Each model and season of the [backtest](mortality.md#backtest)",
        {
            **each("frequency model season", text("What was replayed")),
            **each("series periods", whole("How much of it")),
            **each("coverage false_alarms", number("The shares within the range, and above it")),
            "interval_score": number("The width plus a penalty for misses, as a share of the deaths"),
            "detectable": number("The least excess flagged 80% of the time, in the median series"),
        },
    ),
    "calibration": Table(
        "Each model and quantile of the backtest",
        {
            "model": text("The model"),
            **each("claimed observed", number("The share of counts that should lie under it, and that did")),
            "periods": whole("How many counts"),
        },
        working={"under": whole("How many lay under it")},
    ),
    "alarm_backtest": Table(
        "The alarm on the replayed years as they were, and with each rise added to every series",
        {
            "rise": number("The rise as a share, or 0"),
            "trials": whole("The periods replayed or, for a rise, its onsets"),
            "alarmed": number("The share of them with an alarm"),
            "periods_to_alarm": number("The median wait. Empty where half a year was not enough"),
        },
    ),
    "detectable": Table("Each replayed series", {"detectable": number("The least excess flagged 80% of the time")}),
}
