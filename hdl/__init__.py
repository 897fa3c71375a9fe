"""The processors as Amaranth components.

`Cell`, `Network` and `DitherProcessor` are for designs of your own. Each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
