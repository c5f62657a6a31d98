"""The safeguards. Each may withhold an all-clear, and none makes or unmakes a finding."""
