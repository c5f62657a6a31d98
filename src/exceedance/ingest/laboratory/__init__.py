"""From the text of laboratory results to values, marks and units."""
