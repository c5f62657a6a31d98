# The examples. docs/configuration.md lists every key, and resources/README.md credits the data.
title: Example surveillance report
output: results                  # relative paths start from this file's folder
seed: 1

analyses:
  # Yearly deaths: did the years from 2020 leave the trend of the twenty before?
  norway:
    kind: mortality
    title: Deaths at ages 0-59 in Norway
    input: resources/norway_annual.csv
    columns: {year: year, value: deaths, population: population, by: [age]}
    baseline: {start: 2000, end: 2019}
    model: linear                # on deaths per 100,000; the report sets the default model, calibrated, beside it
    method: [frequentist, bootstrap, bayesian]   # the first decides the flags

  # A weekly bulletin: the latest year of each age group, and of all ages, against the years before it.
  denmark:
    kind: mortality
    title: Weekly deaths in Denmark
    input: resources/denmark_weekly.csv
    columns: {time: date, value: deaths, population: population, by: [age]}
    total_over: [age]            # adds the series "All"
    baseline: {lag: 1 year}      # rolls forward with the data; past shocks are found and left out

  # A whole site under the EPA Unified Guidance. The data is synthetic, with a leak planted at MW-5.
  site:
    kind: groundwater
    title: Detection monitoring at a synthetic site
    input: resources/synthetic_site.csv
    columns: {well: well, constituent: constituent, time: date, value: result, unit: unit, x: easting, y: northing}
    baseline: {wells: [MW-1, MW-2, MW-3], end: 2021}   # the upgradient wells, frozen at the end of 2021
    design: {false_positive_rate: 0.10, events_per_year: 2}
    standards: {Arsenic: 10 ug/L, Fluoride: 4 mg/L}

  # One well against its own past, at a stated level.
  arsenic:
    kind: groundwater
    title: Arsenic in one well
    input: resources/arsenic.csv
    columns: {well: well, constituent: constituent, time: event, value: result, unit: unit}
    baseline: {end: 12}          # events 1-12 are the background
    model: normal
    method: [frequentist, bootstrap, bayesian]
    level: 0.95
    side: two-sided
    future: 4                    # the limits hold for the next four values together

  # A plain regression, with limits at chosen points.
  cars:
    kind: regression
    title: Stopping distance and speed
    input: resources/cars.csv
    columns: {x: speed, value: dist}
    method: [frequentist, bootstrap, bayesian]
    predict: [10, 21]
