"""The dither processor, one clock cycle at a time."""
