"""Which observations a model may see."""
