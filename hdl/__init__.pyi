from .lilarti.processor import DitherProcessor as DitherProcessor
from .temperon.cell import Cell as Cell
from .temperon.network import Network as Network
