"""What each kind of analysis says. A kind's module has `headline`, `findings`, `card` and `appendices`."""
