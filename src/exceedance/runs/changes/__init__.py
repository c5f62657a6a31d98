"""What changed since the previous run, and the cautions that follow from that."""
