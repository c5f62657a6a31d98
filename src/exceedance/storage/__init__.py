"""Tables on disk: Arrow between steps, CSV for users."""
