"""Measurements of speed and of calibration. `python -m benchmarks` runs the races against the peers."""
