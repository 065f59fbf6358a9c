"""The scales on which predictions are often left, and the way back from each."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array

LOGARITHMS = ("log", "log1p", "log10")


@dataclass(frozen=True)
class Undo:
    # One of the LOGARITHMS, or a factor by which to multiply.
    how: str | float

    @property
    def is_logarithm(self) -> bool:
        return isinstance(self.how, str)

    @property
    def flag(self) -> str:
        return f"--undo {self.how if isinstance(self.how, str) else np.format_float_positional(self.how, trim='-')}"

    @np.errstate(over="ignore")
    def __call__(self, values: Array) -> Array:
        if not isinstance(self.how, str):
            return values * self.how
        undone: Array = 10.0**values if self.how == "log10" else (np.exp if self.how == "log" else np.expm1)(values)
        return undone
