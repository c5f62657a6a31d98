"""Write resources/synthetic_heat.csv: python -m benchmarks.example_heat > resources/synthetic_heat.csv"""

import numpy as np

from tests.synthetic import with_weather

#: The degrees that a heatwave adds to the file's last days. The last five are a forecast, and have no count yet.
HEATWAVE = np.array([3, 6, 8, 9, 9, 8, 9, 8, 5, 2, 0])
DAYS_AHEAD = 5

if __name__ == "__main__":
    heat = {f"2019-07-{day}": degrees for day, degrees in enumerate(HEATWAVE, start=20)}
    days = with_weather(years=7, mean=120, seed=3, added=heat).query("date <= '2019-07-30'").astype({"deaths": "Int64"})
    days.loc[days.index[-DAYS_AHEAD:], "deaths"] = None
    print(days.round({"temperature": 1})[["date", "deaths", "temperature"]].to_csv(index=False), end="")
