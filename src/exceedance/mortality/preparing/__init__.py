"""Helpers of the prepare step: from counts as read to the series that are analysed."""
