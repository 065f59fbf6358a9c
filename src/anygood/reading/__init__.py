"""Files and frames become a typed table with column roles.

Each step imports only those before it: `formats`, `cleaning`, `types`, `tables`, `roles`, `joining`.
`opening` and `inputs` run them in order. The other modules here are shared by the steps.
"""

from anygood.reading.inputs import Input, read_frame, read_predictions, read_training
from anygood.reading.names import find_column
from anygood.reading.tables.table import MemoryTable, Table, TablePass, table_of

__all__ = [
    "Input",
    "MemoryTable",
    "Table",
    "TablePass",
    "find_column",
    "read_frame",
    "read_predictions",
    "read_training",
    "table_of",
]
