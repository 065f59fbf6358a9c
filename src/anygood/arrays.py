"""The name of a NumPy array in annotations."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
