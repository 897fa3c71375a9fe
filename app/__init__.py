"""Two self-learning neural processors, checked against a golden model on every clock cycle."""

import importlib.util

import lazy_loader

# `__init__.pyi` lists the public names. Each is imported on first use, so that commands start quickly.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
for _library, _name in ("sklearn", "LilartiClassifier"), ("river", "OnlineLilarti"):
    if not importlib.util.find_spec(_library):  # or `help(aplysia)` and `import *` would fail on that name
        __all__.remove(_name)


def __dir__() -> list[str]:
    return list(__all__)
