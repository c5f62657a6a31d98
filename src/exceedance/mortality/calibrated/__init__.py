"""The calibrated model of an ordinary year. Equation numbers are those of docs/calibrated.md."""
