"""Refusing work, in one line, for which an optional library is missing."""

import importlib.util

from aplysia.golden.errors import InputError


def need_scikit_learn() -> None:
    """For the digits, and for the baselines of experiments and benchmarks."""
    if not importlib.util.find_spec("sklearn"):
        raise InputError("this needs scikit-learn: pip install 'aplysia[sklearn]'")


def need_river() -> None:
    """For the baselines of the benchmark of streams."""
    if not importlib.util.find_spec("river"):
        raise InputError("this needs river: pip install 'aplysia[river]'")
