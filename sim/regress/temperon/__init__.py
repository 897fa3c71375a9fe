"""The Temperon's regression: its actions, tests and coverage bins."""
