"""Nets for comparing the dither processor with its models, and testbenches for its components."""
