"""Each series' state, the doubts about the latest event, and what the site concludes."""
