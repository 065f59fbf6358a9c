"""What the keywords take. Protocols stand for other libraries' objects, which need not be installed."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, Protocol, TypeAlias


class ArrayLike(Protocol):
    """A NumPy array, a pandas or Polars series, an Arrow array or a tensor."""

    def __array__(self) -> Any: ...


class Frame(Protocol):
    """A pandas, Polars, Arrow or Spark table."""

    @property
    def columns(self) -> Any: ...


class Estimator(Protocol):
    def predict(self, rows: Any, /) -> Any: ...


class Connection(Protocol):
    """Of sqlite3, DuckDB or psycopg, or SQLAlchemy's own."""

    def close(self) -> Any: ...


class Engine(Protocol):
    def connect(self) -> Any: ...


class Splitter(Protocol):
    def split(self, rows: Any, actual: Any, groups: Any, /) -> Any: ...


Predictor: TypeAlias = Estimator | Callable[[Any], Any]
# One value for each row.
Values: TypeAlias = Sequence[object] | ArrayLike
NameOrValues: TypeAlias = str | Values
NamesOrValues: TypeAlias = str | Values | Mapping[str, str | Values] | Frame
File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = File | IO[str] | IO[bytes] | Frame | Mapping[str, Values] | Values | Connection | Engine
