"""Whether the newest counts have come, and whether they could be real."""
