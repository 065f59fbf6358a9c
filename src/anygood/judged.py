"""What a report is made from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from anygood.measures.sample import Sample
from anygood.result import Result


@dataclass(frozen=True)
class Judged:
    result: Result
    # The rows that figures are drawn from.
    test: Sample
    train: Sample | None
    # Reads the input again, and yields its rows with their errors, costs and ranges.
    scored_rows: Callable[[], Iterator[pl.DataFrame]]
    # The files that were read, which no output may replace.
    inputs: tuple[Path, ...]
    models: dict[str, Any]
