"""Which periods a model may learn from."""
