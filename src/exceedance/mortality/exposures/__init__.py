"""Deaths due to heat, cold and influenza. They explain a count, and change no limit or alarm."""
