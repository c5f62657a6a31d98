"""How often the limits of attributable deaths hold the truth, on simulated series: python -m benchmarks.exposures"""

import exceedance
from tests.synthetic import COLUMNS, with_weather

CAUSES = ("heat", "cold", "influenza")


def coverage(series, mean, frequency="daily", seed=1):
    """For each cause, the share of series whose last year's total is within its limits."""
    frame = with_weather(series, mean=mean, seed=seed)
    columns = COLUMNS | {"temperature": "temperature", "influenza": "influenza"}
    keys = {"frequency": frequency, "totals": [{"start": "2018-12-31", "end": "2019-12-29"}]}
    totals = exceedance.analyse(frame, kind="mortality", columns=columns, **keys).totals.set_index("series")
    truth = frame.query("date >= '2018-12-31'").drop(columns="date").groupby("series").sum().loc[totals.index]
    return {
        cause: truth[f"true_{cause}"].between(totals[f"{cause}_deaths_lower"], totals[f"{cause}_deaths_upper"]).mean()
        for cause in CAUSES
    }


if __name__ == "__main__":
    print("| Counts | Deaths a day | Heat | Cold | Influenza |\n|---|---|---|---|---|")
    for frequency in ("daily", "weekly"):
        for mean in (30, 100, 1000):
            shares = " | ".join(f"{share:.1%}" for share in coverage(400, mean, frequency).values())
            print(f"| {frequency.title()} | {mean:,} | {shares} |")
