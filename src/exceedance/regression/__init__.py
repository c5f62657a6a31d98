"""A straight-line fit with limits at chosen points."""
