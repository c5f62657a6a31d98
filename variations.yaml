# Variations on the examples, with known answers: exceedance run variations.yaml
title: Variations on the examples
output: variations

analyses:
  arsenic: &arsenic
    kind: groundwater
    title: Arsenic in one well
    input: resources/arsenic.csv
    columns: {well: well, constituent: constituent, time: event, value: result, unit: unit}
    baseline: {end: 12}          # events 1-12 are the background
    model: normal
    level: 0.95
    side: two-sided
    future: 4                    # the limits hold for the next four values together

  # "<<" copies the keys of the analysis that it names.
  arsenic_eight: {<<: *arsenic, title: "Arsenic: the next eight values", future: 8}
  arsenic_exact: {<<: *arsenic, title: "Arsenic: exact limits", multiplicity: exact}
  arsenic_lognormal: {<<: *arsenic, title: "Arsenic: lognormal limits", model: lognormal}
  arsenic_upper: &upper {<<: *arsenic, title: "Arsenic: the regulatory upper limit", side: upper}
  arsenic_upper_exact: {<<: *upper, title: "Arsenic: the exact upper limit", multiplicity: exact}
  mtcars: &mtcars
    {kind: regression, title: Fuel use and weight, input: resources/mtcars.csv, columns: {x: wt, value: mpg}, predict: [3]}
  mtcars_two:
    {<<: *mtcars, title: "Fuel use, weight and power", columns: {x: [wt, hp], value: mpg}, predict: [{wt: 3, hp: 150}]}
