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
    model: linear                # fitted to deaths per 100,000, since there is a population
    method: [frequentist, bootstrap, bayesian]   # the first decides the flags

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
