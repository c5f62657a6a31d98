"""The typed settings: the one place that knows keys and defaults."""
