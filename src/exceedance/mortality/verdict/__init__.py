"""Each series' state, and what the analysis concludes."""
