"""The classifier core: a dither processor that powers up trained, takes raw samples and gives classes."""
