"""From a background to its model and its limit."""
