"""The tables and columns that every kind has."""

from exceedance.schema.columns import Table, chance, each, flag, number, only, safe, text, whole

METHOD = {"method": text("`frequentist`, `bootstrap` or `bayesian`")}
PREDICTION = {
    "expected": safe(number("The value expected")),
    **each("lower upper", safe(number("The prediction limits. An open side is empty"))),
}
LIMITS = {
    "role": text("`baseline`, `excluded`, `monitored` or `predicted`"),
    **METHOD,
    "observed": number("The value. For a nondetect, its reporting limit"),
    **PREDICTION,
    **each("mean_lower mean_upper", safe(number("The interval for the mean"))),
    "status": text("`within`, `above`, `below` or `not_assessed`. A value equal to a limit is within"),
    "note": text("Why the value is left out or not judged, or any other remark"),
}
SERIES = {
    "model": text("What was fitted"),
    "n": whole("How many values it was fitted to"),
    "why": text("Why that model and baseline"),
    "verdict": text("About the whole monitored period. For the present, read `state`"),
    "reason": text("Why the series is `not_assessed`"),
    "signal": flag("Whether it has a signal now"),
    "stopped": flag("Whether it lags the others by two periods (over a week of daily counts) or two events"),
    "rank": whole("1 for the most urgent"),
    **only("with some methods", {"remark": text("What to bear in mind about its limits")}),
}
RETIRED = {"retired": flag("Whether the config lists it under `retired`")}

TABLES = {
    "dropped": Table(
        "Each input row that is not used",
        {
            "file": text("Its file"),
            "line": whole("Its line"),
            "reason": text("Why"),
            "rows": whole(
                "1, or the count of over 1,000 rows that one filter leaves out, or of one day's individuals. `line` is "
                "then the first"
            ),
        },
    ),
    "inputs": Table(
        "Each file",
        {
            "file": text("Its name"),
            **each("rows used dropped", whole("Its rows: in all, used, and left out")),
            **only("in a run that hides no counts", {"sha256": text("Its hash")}),
        },
    ),
    "cautions": Table(
        "Each reason why there is no all-clear",
        {
            "kind": text("`unread`, `missing`, `implausible` or `unfit`: see [cautions](operations.md#cautions)"),
            "code": text("What was found"),
            "sentence": text("In words"),
        },
        working={"facts": text("The names and numbers that the sentence needs, as JSON")},
    ),
    "changes": Table(
        "Each difference from the previous run",
        {
            "change": text("Its [kind](operations.md#what-changed)"),
            "series": text("The series or setting"),
            "time": text("The period or event"),
            **each("before after", text("As it was, and as it is")),
        },
    ),
    "parameters": Table(
        "Each parameter of each fit",
        {
            **METHOD,
            "parameter": text(
                "Its name. A slope is per year, or per unit of x. Under `linear` the intercept is at year 0, in "
                "deaths or their rate. In a count model it is the log mean at the baseline's end"
            ),
            **each("estimate lower upper", number("With its interval")),
        },
    ),
    "predictive": Table(
        "Each bin of the predictive distribution at the last monitored time",
        {**METHOD, **each("left right", number("Its edges")), "share": chance("Its probability")},
    ),
}
