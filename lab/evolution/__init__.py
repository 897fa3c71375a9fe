"""Breeding genomes for a data set."""
