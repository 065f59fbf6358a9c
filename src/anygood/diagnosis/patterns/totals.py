"""Totals, which can be far off while the errors of single rows hardly show it."""

from dataclasses import dataclass

from anygood.arrays import Array

# A total matters once the actual and the predicted one differ by a tenth.
MATERIAL_MISS = 0.1
# A part must also hold this share of the whole table's total, and miss by the next.
LARGE_PART = 0.1
MATERIAL_PART = 0.05


@dataclass(frozen=True, eq=False)
class Totals:
    """Each row's weighted actual value and prediction."""

    actual: Array
    predicted: Array

    @classmethod
    def of(cls, actual: Array, predicted: Array, weight: Array) -> "Totals | None":
        """None unless the values are amounts, whose sum means something."""
        if actual.min() < 0 or not actual.any() or weight @ predicted <= 0:
            return None
        return cls(weight * actual, weight * predicted)

    def ratio(self, rows: Array | None = None) -> float | None:
        """Give the actual total over the predicted one."""
        actual, predicted = (float(v.sum() if rows is None else v @ rows) for v in (self.actual, self.predicted))
        return actual / predicted if predicted > 0 else None

    @property
    def are_off(self) -> bool:
        return abs((self.ratio() or 0) - 1) >= MATERIAL_MISS

    def are_off_in(self, rows: Array) -> bool:
        """Whether these rows' total is off, and not just as the others' is."""
        inside, outside = self.ratio(rows), self.ratio(~rows)
        if inside is None or outside is None or min(abs(inside - 1), abs(inside - outside)) < MATERIAL_MISS:
            return False
        actual, predicted = (values @ rows / self.actual.sum() for values in (self.actual, self.predicted))
        return bool(max(actual, predicted) >= LARGE_PART and abs(actual - predicted) >= MATERIAL_PART)
