"""`init` and `check`: a first config for a file, and what a config makes of its data."""
