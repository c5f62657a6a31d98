"""What a regression's report says and shows."""
