"""What an ordinary year looks like: its trend, its season and how much it varies."""
