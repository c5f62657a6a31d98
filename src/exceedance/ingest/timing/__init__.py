"""From the text of dates and periods to times."""
