"""From a user's table to tidy observations, with the rows left out and why."""
