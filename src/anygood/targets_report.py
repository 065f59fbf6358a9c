"""What `check`, `fit` and `load` return for several targets."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anygood.formatting import listing
from anygood.measures.gates import LEVELS
from anygood.rendering.elements import LEVELS as SHOWN_AS
from anygood.rendering.elements import Document
from anygood.rendering.files import Place, make_folder
from anygood.rendering.overview import overview
from anygood.report import Report
from anygood.result import Verdict
from anygood.storing.writing import as_targets_dict


def _stacked(name: str) -> Any:
    def table(report: "TargetsReport") -> pl.DataFrame:
        tables = (
            getattr(own, name).select(pl.lit(target).alias("target"), pl.all())
            for target, own in report.targets.items()
        )
        stacked: pl.DataFrame = pl.concat(tables, how="diagonal_relaxed")
        return stacked

    return property(table, doc=f"Every target's `{name}`, with a column that names the target.")


class TargetsReport(Report):
    """An overview, and in `targets` each one's own report.

    The verdict is the worst of theirs. `result`, `best`, `findings`, `models` and `plot` are those of that target.
    """

    metrics = _stacked("metrics")
    baselines = _stacked("baselines")
    worst = _stacked("worst")
    segments = _stacked("segments")
    series = _stacked("series")
    totals = _stacked("totals")
    quantiles = _stacked("quantiles")
    tenths = _stacked("tenths")
    drivers = _stacked("drivers")
    within = _stacked("within")
    ranges = _stacked("ranges")
    comparison = _stacked("comparison")

    def __init__(self, targets: dict[str, Report]) -> None:
        worst = min(targets.values(), key=lambda each: LEVELS.index(each.verdict.level))
        super().__init__(worst.result, models=worst.models, inputs=worst._inputs)
        self._targets = targets

    @property
    def targets(self) -> dict[str, Report]:
        return self._targets

    @property
    def verdict(self) -> Verdict:
        level = self.result.verdict.level
        worst = [name for name, each in self.targets.items() if each.verdict.level == level]
        if len(worst) == len(self.targets):
            return Verdict(level, f"Every target gets {SHOWN_AS[level]}.")
        return Verdict(level, f"The worst verdict is {SHOWN_AS[level]}, for {listing(worst)}.")

    @property
    def passed(self) -> bool:
        return all(each.passed for each in self.targets.values())

    def predict(self, rows: Any, ranges: bool = False) -> Any:
        """Give a column for each target. With `ranges`, give a Polars frame whose columns start with the target."""
        rows = rows.collect() if isinstance(rows, pl.LazyFrame) else rows
        each = {name: report.predict(rows, ranges) for name, report in self.targets.items()}
        if ranges:
            return pl.DataFrame({f"{name}_{column.name}": column for name, frame in each.items() for column in frame})
        # A model of the user's own predicts all the targets at once.
        return np.column_stack(
            [own[:, at] if own.ndim == 2 else own for at, own in enumerate(map(np.asarray, each.values()))]
        )

    def to_dict(self) -> dict[str, Any]:
        return as_targets_dict(self.verdict, {name: each.result for name, each in self.targets.items()})

    def save_figures(self, folder: Place) -> list[Path]:
        """Write each target's figures into a folder of its own, numbered from 1."""
        root = make_folder(folder)
        return [path for at, each in enumerate(self.targets.values(), 1) for path in each.save_figures(root / str(at))]

    def _overview(self) -> Document:
        return overview(self.verdict, {name: each.result for name, each in self.targets.items()})

    def _batches(self, prefix: str = "") -> Iterator[pl.DataFrame]:
        """Give the input's columns once, and then what was added for each target."""
        predictions = Counter(
            name for each in self.targets.values() for name in each.result.about.columns.model_columns
        )
        for batches in zip(*(each._batches(f"{name}_") for name, each in self.targets.items()), strict=True):
            columns: dict[str, pl.Series] = {}
            for target, batch in zip(self.targets, batches, strict=True):
                for column in batch:
                    columns.setdefault(
                        f"{target}_{column.name}" if predictions[column.name] > 1 else column.name, column
                    )
            yield pl.DataFrame(columns)
