"""Helpers of the baseline step: the windows, and what is left out of them."""
