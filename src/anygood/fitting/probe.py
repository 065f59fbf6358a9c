"""Lets a model predict rows whose cells come from other rows, in the form in which it takes its columns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.fitting.cases import Floats, Index
from anygood.fitting.given import GivenRows
from anygood.roles import ROW


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelProbe:
    given: GivenRows
    features: tuple[str, ...]
    predict: Callable[[GivenRows], Floats]
    # The places in `given` of the rows that the model was not trained on. None for all.
    unseen: Index | None = None

    @property
    def rows(self) -> Index:
        numbers = self.given.typed[ROW].to_numpy()
        return numbers if self.unseen is None else numbers[self.unseen]

    def __call__(self, rows: Index, donors: Mapping[str, Index]) -> Floats:
        numbers = self.given.typed[ROW].to_numpy()
        order = np.argsort(numbers, kind="stable")
        part = self.given.part(order[np.searchsorted(numbers, rows, sorter=order)], self.features)
        typed = pl.DataFrame([part.typed[name].gather(donors[name]) for name in self.features])
        untouched = part.untouched
        if isinstance(untouched, pl.DataFrame):
            untouched = pl.DataFrame([untouched[name].gather(donors[name]) for name in self.features])
        elif untouched is not None:
            cells = {name: untouched[name].iloc[donors[name]].reset_index(drop=True) for name in self.features}
            untouched = type(untouched)(cells)
        return self.predict(replace(part, typed=typed, untouched=untouched))
