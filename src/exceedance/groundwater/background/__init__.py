"""Which results are background, when, and whether they are fit to be."""
