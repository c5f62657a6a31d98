"""Monitoring wells: nondetects, site design, retesting, diagnostics and standards."""
