"""Write resources/synthetic_site.csv: python -m benchmarks.example_site > resources/synthetic_site.csv"""

import numpy as np
import pandas as pd

WELLS = {
    "MW-1": (120, 610),
    "MW-2": (300, 660),
    "MW-3": (500, 620),
    "MW-4": (90, 250),
    "MW-5": (270, 170),
    "MW-6": (430, 150),
    "MW-7": (600, 230),
    "MW-8": (340, 40),
}
#: The unit, median, sd of the logarithm and reporting limit.
CONSTITUENTS = {
    "Arsenic": ("ug/L", 1.3, 0.5, 1),
    "Boron": ("mg/L", 0.12, 0.25, 0.02),
    "Cadmium": ("ug/L", 0.05, 0.4, 0.5),
    "Calcium": ("mg/L", 62, 0.12, 1),
    "Chloride": ("mg/L", 18, 0.2, 1),
    "Fluoride": ("mg/L", 0.08, 0.5, 0.1),
    "pH": ("SU", 7.1, 0.025, 0),
    "Sulfate": ("mg/L", 45, 0.2, 1),
}
#: The well and constituent, when the rise starts, and the factor that it adds each year.
LEAKS = {("MW-5", "Boron"): (2023.0, 1.6), ("MW-5", "Sulfate"): (2023.5, 1.0), ("MW-8", "Boron"): (2025.4, 4.0)}
DATES = [
    *pd.date_range("2019-01-01", "2021-12-31", freq="QS-FEB") + pd.Timedelta(days=11),
    *pd.date_range("2022-04-01", "2025-12-31", freq="6MS") + pd.Timedelta(days=14),
]


def site() -> pd.DataFrame:
    random = np.random.default_rng(3)
    rows = []
    for well, place in WELLS.items():
        for constituent, (unit, median, spread, limit) in CONSTITUENTS.items():
            start, growth = LEAKS.get((well, constituent), (0, 0))
            for date in DATES:
                rise = 1 + growth * max(date.year + date.month / 12 - start, 0)
                value = median * rise * random.lognormal(0, spread)
                result = f"{value:.3g}" if value >= limit else f"<{limit}"
                rows.append((well, date.date(), constituent, result, unit, *place))
    return pd.DataFrame(rows, columns=["well", "date", "constituent", "result", "unit", "easting", "northing"])


if __name__ == "__main__":
    print(site().to_csv(index=False), end="")
