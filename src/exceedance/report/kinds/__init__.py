"""What each kind of analysis says. A kind's module has `headline`, `overview`, `card` and `method`."""
