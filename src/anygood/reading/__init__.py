"""Files and frames become a typed table with column roles. All cleaning happens here, once."""

from anygood.reading.inputs import Input, read_frame, read_predictions, read_training
from anygood.reading.names import find_column
from anygood.reading.table import Retyped, Table, settled, table_of

__all__ = [
    "Input",
    "Retyped",
    "Table",
    "find_column",
    "read_frame",
    "read_predictions",
    "read_training",
    "settled",
    "table_of",
]
