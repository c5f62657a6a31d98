"""The steps of any analysis: in memory, and from files to files."""
