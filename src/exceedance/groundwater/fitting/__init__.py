"""Helpers of the fit step."""
