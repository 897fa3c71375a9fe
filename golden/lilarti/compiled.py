"""The rule, for compiled code to call. `rule` itself knows nothing of Numba."""

from aplysia.golden.jit import inline_all
from aplysia.golden.lilarti import rule

__all__ = ["rule"]

inline_all(rule)
