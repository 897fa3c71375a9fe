"""The Temperon, one clock cycle at a time."""

from aplysia.golden.temperon import compiled  # noqa: F401 (lets compiled code call the rules)
