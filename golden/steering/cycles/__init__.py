"""The steering design, one clock cycle at a time."""
