"""Each result against its limit, and each exceedance through its resamples."""
