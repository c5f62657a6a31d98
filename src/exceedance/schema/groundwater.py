"""The tables of a groundwater analysis."""

from exceedance.schema import common
from exceedance.schema.columns import Table, chance, each, flag, number, score, text, time, whole

MARKS = each("nondetect estimated above_range resample", flag("What the result's marks say, and its use as a resample"))
POWER = {
    **each("power_3sd power_4sd", number("The chance of finding such a rise within a year")),
    "power_rating": text("`good`, `acceptable` or `low`"),
}
RATES = {
    **each("target_rate achieved_rate", number("The yearly false positive rate aimed at, and by design")),
    "meets_target": flag("Whether the one meets the other"),
}
VERDICTS = each("verdict latest_verdict", text("For the monitored period, and for the latest result"))
EXCEEDANCE = {
    "time": time("When the limit was first exceeded"),
    **each("observed limit", number("The result, and its limit")),
    "plan": text("The retesting plan"),
}
BASIS = {
    "unit": text("The unit of every value"),
    "background": text("The pooled wells, or empty for a well's own past"),
    **{name: common.SERIES[name] for name in ("model", "n", "why")},
    **each("baseline_start baseline_end", time("The background's ends")),
    "nondetect_share": number("Its share of nondetects"),
    "nondetect_method": text("How they were treated"),
    "shapiro_w": score("The Shapiro-Wilk statistic on the model's scale"),
    "shapiro_p": chance("Its p-value"),
    **each("raw_mean raw_sd", number("In the data's unit")),
    "exponent": number("The model's power. 0 is the logarithm"),
    **each("mean sd df", number("On the model's scale")),
    **each("side adjust test plan", text("As set or chosen")),
    "mean_of": whole("How many results are averaged"),
    **each("lower upper", number("The limits")),
    "reporting_limit": number("The background's latest"),
    "multiplier": number("K, in mean + K sd"),
    **each("confidence target_confidence", number("That achieved, and that aimed at")),
    "version": whole("1, and one more for each update of the background"),
}

OBSERVATIONS = Table(
    "Each series and sampling day, and any marked resamples",
    {
        "time": time("The date or event"),
        "value": number("In the series' unit. For a nondetect, its reporting limit, or NaN"),
        **MARKS,
        "stray": flag("Whether its date lies far after the site's last event"),
    },
    working={
        "standard": number("From the file's column"),
        **each("role note", text("From the baseline step")),
        "due": flag("Whether it is to be judged, whatever `monitor` shows"),
        **each("outlier suspect", flag("An outlier by the check; a value that stands apart, and has no ruling")),
        "basis": whole("What judges it"),
        "joined": number("The time after which an update has it in its background"),
        "ruled_out": flag("Whether the config keeps it out of its background"),
    },
)

TABLES = {
    "limits": Table(
        "Each result and method",
        {
            "time": time("The date or event"),
            **common.LIMITS,
            "compared": number("The result, or its mean or median, that met the limit"),
            **MARKS,
            "outlier": flag("Whether it is an outlier of its background"),
            "basis": whole("Its row of backgrounds.csv"),
            "ruled_out": flag("Whether `baseline.exclude` keeps it out of its background"),
            "outcome": text("`no_exceedance`, `not_assessed`, that of its increase, or `not_counted` in any test"),
        },
    ),
    "series": Table(
        "Each well and constituent, with the limit that judged its latest result",
        {
            "group": text("Its constituent's group"),
            "position": text("`background` or `compliance`"),
            **BASIS,
            **common.SERIES,
            **common.RETIRED,
            **POWER,
            "curve": whole("Its curve in power.csv"),
            "n_monitored": whole("How many results are shown"),
            "latest": time("The time of its last result"),
            "latest_value": number("That result"),
            "latest_nondetect": flag("Whether it is a nondetect"),
            "latest_verdict": text("The verdict on it"),
            "state": text(
                "Now: that verdict, `review`, `explained`, `not_sampled` at the latest event, `stopped` or `background`"
            ),
            "state_time": time("The result that the state is about"),
            "standard_state": text("Its `outcome` in assessment.csv, if it has a standard"),
        },
        working={
            "family": whole("A site is one block"),
            **each("strict_lower strict_upper", number("Its limits without the suspect background values")),
            **each("readable several_units unit_changed", flag("What reading found of its units")),
            **each("is_missed is_tie", flag("What its latest result shows of the feed")),
            **each("fall rise tie_chance", number("Likewise")),
        },
    ),
    "backgrounds": Table(
        "Each version of each limit",
        {
            "basis": whole("Its number"),
            **each("well constituent", text("Whose it is")),
            **BASIS,
            "coarse": flag("Whether it is mostly nondetects at a high limit"),
            **each("events_per_year occasions", number("The design as then known")),
            "named": text("The model in the config"),
            "rank": whole("As set"),
            "pooled_sd": flag("Whether its sd is pooled"),
            "scale": text("Under `auto`, the model that its constituent's wells chose together"),
            "widening": number("Under `calibrated`, the site's factor on K"),
            **each("calibrated_lower calibrated_upper", number("Under another intrawell model, the calibrated limits")),
            "at_ceiling": flag("Whether its upper limit is held at the most that is allowed"),
        },
    ),
    "background_values": Table(
        "Each value of each version of each limit",
        {
            "basis": whole("Its row of backgrounds.csv"),
            "well": text("Where it was sampled"),
            "time": time("When"),
            "observed": common.LIMITS["observed"],
            "nondetect": flag("Whether it is one"),
            "taken_as": number("The value that a nondetect has in the fit"),
            "informative": flag("False for a nondetect whose limit is above every detect"),
        },
    ),
    "updates": Table(
        "Each row of the file of [updates](groundwater.md#updating-a-background)",
        {
            **each("well constituent note", text("As in the file")),
            **each("end in_force_after", time("As in the file")),
        },
    ),
    "increases": Table(
        "Each initial exceedance",
        {
            **EXCEEDANCE,
            "direction": text("`above` or `below`"),
            "outcome": text("`verified`, `awaiting_resample` or `disconfirmed`"),
            "resamples": whole("How many were taken"),
            **each("resample_times resample_values", text("Each of them")),
            **each("decided continued_to", time("When it was decided, and the last result still beyond the limit")),
            "latest": flag("Whether it holds the latest result"),
            "basis": whole("The row of backgrounds.csv that it first exceeded"),
            "results": whole("How many of its results are beyond the limit"),
            "calibrated_limit": number("For an intrawell limit, the [calibrated](wells.md) one"),
            "beyond_calibrated": number("How many of its results are beyond that too"),
            **each("demonstration demonstrated", text("The reference and date of an alternative source demonstration")),
            "covers": number("The level that it accounts for"),
            "days_late": whole("By how much it came over 180 days after the increase was verified"),
            "explained": flag("Whether no result of the increase passes that level"),
        },
    ),
    "resamples": Table(
        "Each exceedance whose resample is due",
        {**EXCEEDANCE, **each("taken remaining", whole("Resamples")), "last_sampled": time("The last sample")},
    ),
    "reviews": Table(
        "Each series and reason for a [review](groundwater.md#review)",
        {
            **each("code reason", text("Why its all-clear is in doubt")),
            "time": time("The result that the doubt rests on"),
            "observed": number("Its value"),
            "nondetect": flag("Whether it is one"),
            **each("ruling ruled", text("The ruling that has ended the review, and its date")),
        },
    ),
    "outliers": Table(
        "Each suspect value that awaits a ruling",
        {
            "time": time("Its date"),
            "observed": number("Its value"),
            "holds": text("`review` where a series' all-clear rests on it, or `update` where it holds one up"),
        },
    ),
    "assessment": Table(
        "Each series that has a [standard](groundwater.md#assessment-and-corrective-action)",
        {
            **each("standard standard_lower", number("The standard, and the lower end of a range")),
            "source": text("Where it comes from"),
            "fixed_standard": number("As given"),
            **each("tolerance_limit tolerance_coverage", number("The background's tolerance limit")),
            "tolerance_model": text("That limit's model"),
            "tolerance_n": whole("Its number of values"),
            **each(
                "tolerance_mean tolerance_sd tolerance_multiplier tolerance_exponent",
                number("Its terms, on the model's scale"),
            ),
            "n": whole("How many results are compared"),
            **each("start end", time("Their ends")),
            **each("model parameter", text("Their model, and what is estimated")),
            **each("estimate lower upper confidence", number("The estimate, with its one-sided limits")),
            "outcome": text("`above_standard`, `below_standard`, `undecided` or `not_assessed`"),
            "met_since": time("The result from which the test has been met at every event, up to three years back"),
            "met_for_three_years": flag("Whether that is three years ago"),
            "latest_fails": flag("Whether the latest result is beyond the standard"),
            "note": text("Any remark"),
            "demonstration": text("The reference of an alternative source demonstration about its significant level"),
            "explained": flag("Whether no result since passes the level that it covers"),
        },
    ),
    "checks": Table(
        "Each [check](groundwater.md#background-checks) of each background",
        {
            "background": BASIS["background"],
            **each("check test", text("What is checked, and how")),
            "n": whole("On how many values"),
            "statistic": score("The test's statistic"),
            "p_value": chance("Its p-value"),
            "threshold": number("What it is compared with"),
            **each("outcome detail", text("Its result")),
            **each("offered_lower offered_upper", number("The limit that `adjust` would give")),
        },
    ),
    "trends": Table(
        "Each series' whole record",
        {
            "n": whole("How many results"),
            **each("slope slope_lower slope_upper", number("The Theil-Sen slope, per year or event")),
            "p_value": chance("Of the Mann-Kendall test"),
            "direction": text("`increasing`, `decreasing` or `none`"),
        },
    ),
    "trend_bands": Table(
        "Each point of a significant trend",
        {"time": time("When"), **each("fit lower upper", number("The line, and its band"))},
    ),
    "control_charts": Table(
        "Each result on a control chart",
        {
            "time": time("When"),
            **each("z cusum", score("The result's z-score, and the cumulative sum")),
            **each("shewhart_limit cusum_limit", number("Their limits")),
            "signal": flag("Whether either is exceeded"),
        },
    ),
    "wells": Table(
        "Each well",
        {
            **each("well position", text("Its name, and `background` or `compliance`")),
            **each("x y", number("Its coordinates")),
            **each("samples baseline_samples monitored_samples", whole("How often it was sampled")),
            **each("first last", time("When")),
            **VERDICTS,
            "state": text("The gravest of its series'"),
        },
    ),
    "design": Table(
        "Each constituent",
        {
            "constituent": text("Its name"),
            "wells": whole("How many are tested"),
            "plan": text("Its retesting plan"),
            **RATES,
            **POWER,
            "remedy": text("What would fix a shortfall"),
        },
    ),
    "site": Table(
        "The site",
        {
            "in_force": flag("Whether a site-wide design sets the limits"),
            **RATES,
            **each("wells constituents events_per_year tests", whole("What the design allows for")),
            **each("replay_tests replay_failed", whole("The method, replayed on the background")),
            **each("replay_rate replay_lower replay_upper", number("The share that failed, with its 95% limits")),
            "statement": text("The design rate in words"),
            **each("event_start latest", time("The first and last day of the latest event, with its resamples")),
        },
        working={"dates_differ": flag("Whether the dates show another number of events a year than the config gives")},
    ),
    "power": Table(
        "Each point of each power curve",
        {
            **each("curve series", whole("Its number, and how many series have it")),
            "label": text("Its kind of limit"),
            **each("shift power reference", number("The rise in sds, the power, and the EPA reference")),
        },
    ),
}
