"""Boosted trees from LightGBM, on one thread and within a fixed number of rounds, so that every run agrees."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column, as_floats
from anygood.startup import without

SETTINGS = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
    "learning_rate": 0.1,
    "max_bin": 127,
    # The default suits large tables, and would leave a category of a few dozen levels unused in a small one.
    "min_data_per_group": 10,
    "max_cat_to_onehot": 8,
}
# Trees that learn the target itself grow until a fifth of the training rows, held back, has not gained for PATIENCE.
TARGET_LEAVES = 15
MOST_ROUNDS = 300
PATIENCE = 15
# Errors hold less signal, and are known for fewer rows, so their trees are small and few.
ERROR_LEAVES = 8
ERROR_ROUNDS = 50
# In a wider table, each tree draws this many columns.
COLUMNS_A_TREE = 60


@cache
def why_no_trees() -> str | None:
    try:
        # These take several times as long to import as LightGBM itself.
        with without("sklearn", "pandas", "pyarrow", "dask", "matplotlib"):
            import lightgbm  # noqa: F401
    except OSError:
        return "LightGBM needs OpenMP: install libgomp on Linux, or libomp on macOS."
    return None


@dataclass(frozen=True, eq=False)
class TreeInputs:
    """A row for each case. A category is given by its codes."""

    values: Array
    categories: list[int]

    @classmethod
    def of(cls, columns: list[Column]) -> "TreeInputs":
        lines = [c.codes if c.values is None else as_floats(c.series) for c in columns]
        categories = [place for place, column in enumerate(columns) if column.values is None]
        return cls(np.array(lines, float).T, categories)

    def learn_target(self, target: Array, weight: Array, learn: Array, stop: Array, quantile: float | None) -> Array:
        """Predict every row: its mean, or a quantile. `stop` marks the rows that say when to stop."""
        import lightgbm

        centre, scale = target[learn].mean(), target[learn].std() or 1.0
        label = (target - centre) / scale
        aim = {} if quantile is None else {"objective": "quantile", "alpha": quantile}
        learned = self._dataset(label, weight, learn)
        booster = lightgbm.train(
            self._settings(TARGET_LEAVES) | {"early_stopping_round": PATIENCE} | aim,
            learned,
            MOST_ROUNDS,
            valid_sets=[learned.create_valid(self.values[stop], label[stop], weight[stop] / weight.mean())],
        )
        return np.asarray(centre + scale * self._predict(booster, self.values))

    def learn_errors(self, error: Array, weight: Array, learn: Array, score: Array) -> Array:
        """Predict the errors of the scored rows."""
        scale = error[learn].std() or 1.0
        return scale * self._predict(self._small(error / scale, weight, learn), self.values[score])

    def importances(self, values: Array, weight: Array) -> Array:
        """Say how much of these values' variance small trees explain by each column."""
        booster = self._small(values / (values.std() or 1.0), weight, np.ones(len(values), bool))
        return np.asarray(booster.feature_importance("gain"))

    def _small(self, label: Array, weight: Array, rows: Array) -> Any:
        import lightgbm

        return lightgbm.train(self._settings(ERROR_LEAVES), self._dataset(label, weight, rows), ERROR_ROUNDS)

    def _settings(self, leaves: int) -> dict[str, Any]:
        return SETTINGS | {"num_leaves": leaves, "feature_fraction": min(1.0, COLUMNS_A_TREE / self.values.shape[1])}

    def _dataset(self, label: Array, weight: Array, rows: Array) -> Any:
        import lightgbm

        scaled = weight[rows] / weight.mean()
        return lightgbm.Dataset(self.values[rows], label[rows], weight=scaled, categorical_feature=self.categories)

    def _predict(self, booster: Any, values: Array) -> Array:
        return np.asarray(booster.predict(values, num_threads=1))
