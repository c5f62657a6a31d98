"""Helpers of the flag and conclude steps."""
