"""The site's false positive rate, its retesting plans and their power."""
