"""A site's wells, results, events and settings, as arrays."""
