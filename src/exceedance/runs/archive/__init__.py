"""Publish a run, export it, and prove it later."""
