"""The ladder's rung for boosting. LightGBM stands in for scikit-learn's, which takes a second to import."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from anygood.diagnosis.contest.trees import SETTINGS, why_no_trees
from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import Encoding
from anygood.fitting.estimators import Estimated, leaf_rows

# As in scikit-learn's defaults.
ROUNDS = 100
LEAVES = 31
# Each fold's trees learn from a sample of at most this many cells, so the rung understates a large table's boosting.
MAX_CELLS = 60_000
LEAST_ROWS = 1_000


@dataclass(frozen=True)
class _Centred:
    """LightGBM holds its target in single precision."""

    booster: Any
    centre: float
    scale: float

    def predict(self, inputs: Floats) -> Floats:
        predicted: Floats = self.centre + self.scale * self.booster.predict(inputs, num_threads=1)
        return predicted


def fit_quick_trees(cases: Cases, features: tuple[str, ...], encoding: Encoding, seed: int) -> Estimated:
    if reason := why_no_trees():
        raise InputError(reason)
    import lightgbm

    numbers, columns = len(encoding.numbers), len(encoding.numbers) + len(encoding.categories)
    if len(cases) > (most := max(LEAST_ROWS, MAX_CELLS // columns)):
        cases = cases[np.sort(np.random.default_rng(seed).choice(len(cases), most, replace=False))]
    centre, scale = cases.mean(cases.actual), cases.deviation or 1.0
    inputs = Estimated(None, features, encoding, form="codes").inputs(cases)
    rows = lightgbm.Dataset(
        inputs, (cases.actual - centre) / scale, weight=cases.weight, categorical_feature=list(range(numbers, columns))
    )
    settings = SETTINGS | {"num_leaves": LEAVES, "min_data_in_leaf": leaf_rows(len(cases))}
    return Estimated(_Centred(lightgbm.train(settings, rows, ROUNDS), centre, scale), features, encoding, form="codes")
