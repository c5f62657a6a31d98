"""How each model and the alarm would have done on the data's own past."""
