"""Each series' evidence of a rise, and the one budget of false alarms."""
