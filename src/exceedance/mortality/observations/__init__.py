"""From the counts as read to the series that are analysed, and their layout in arrays."""
