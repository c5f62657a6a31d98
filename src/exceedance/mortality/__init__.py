"""Death counts: calendars, strata, models, totals and reporting delay."""
