"""What every kind of analysis shares: tables, times, text, errors, and the shape of its findings."""
