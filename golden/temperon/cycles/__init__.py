"""The Temperon, one clock cycle at a time."""
