"""Testbenches for the Temperon's components."""
