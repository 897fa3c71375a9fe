"""The classifier core's suite. Its dither processor has a suite of its own."""
