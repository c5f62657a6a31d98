"""Planning, launching, archiving and verifying runs."""
