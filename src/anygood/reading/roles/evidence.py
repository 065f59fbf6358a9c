"""What the numbers say about roles: which columns are like the actual values, and which are made from an error."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
import polars as pl

from anygood.arrays import Array

# So many rows, spread over the first block, show how columns are related.
_ROWS = 500
_SCREENED_ROWS = 30
# Fewer rows can fit a formula by chance, and fewer than the second can be correlated or lie on one side by chance.
_FEWEST_FOR_FORMULA = 3
_FEWEST_FOR_TENDENCY = 8
# Predictions are within this factor of the actual values' size, unless the model is very poor.
_SIZE_FACTOR = 2
# A correlation of this much is no accident of the column's size.
_TRACKING = 0.5
# A standardised or weighted error follows the plain one at least so closely, by rank.
_FOLLOWING = 0.9
# A formula may fail on this share of rows, as where it divides by zero or was typed over.
_FAILING_SHARE = 0.05
# Rounding explains a gap only if that is below this share of the formula's own spread.
_MOST_ROUNDING = 0.4
_MOST_DECIMALS = 6
_SINGLE_PRECISION = 1e-6
# An outer quantile has at least this share of the actual values on one side.
_ONE_SIDED = 0.65
# Quantiles that were fitted one by one may cross, but keep their order on this share of the rows.
_UNCROSSED = 0.7
# An error has either sign, and is a share or a percentage.
_FACTORS = np.array([1, -1, 100, -100])[:, None, None]


@dataclass(frozen=True)
class RoleEvidence:
    """Answers from the first rows of a table. A column that is not numbers shows nothing."""

    head: pl.DataFrame
    _columns: dict[str, Array] = field(default_factory=dict)
    _rounded: dict[str, Array] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            cells = self.head[name].gather_every(-(-self.head.height // _ROWS))
            values = cells.cast(pl.Float64).to_numpy() if cells.dtype.is_numeric() else np.full(len(cells), np.nan)
            self._columns[name] = values
        return self._columns[name]

    def _complete(self, *names: str) -> Array:
        """Give these columns on the rows where all are finite."""
        columns = np.array([self[name] for name in names])
        return columns[:, np.isfinite(columns).all(axis=0)]

    @np.errstate(all="ignore")
    def distance(self, name: str, other: str) -> float:
        values, others = self._complete(name, other)
        return float(np.abs(values - others).mean()) if len(values) else np.inf

    @np.errstate(all="ignore")
    def is_sized_like(self, name: str, other: str) -> bool:
        """Say whether two columns have about the same mean, as predictions and actual values do."""
        values, others = self._complete(name, other)
        if not len(values):
            return False
        size, other_size = np.abs(values).mean(), np.abs(others).mean()
        near = abs(values.mean() - others.mean()) <= max(size, other_size) * (1 - 1 / _SIZE_FACTOR)
        return bool(near)

    def tracks(self, name: str, other: str) -> bool:
        return self.is_sized_like(name, other) and _rank_correlation(*self._complete(name, other)) >= _TRACKING

    def is_on_another_scale(self, name: str, actual: str) -> bool:
        """Say whether a column is of another size than the actual values, and never even within their range."""
        values, actuals = self._complete(name, actual)
        if len(values) < _FEWEST_FOR_TENDENCY or self.is_sized_like(name, actual):
            return False
        return bool(values.max() < actuals.min() or values.min() > actuals.max())

    def lies_above(self, name: str, other: str) -> bool:
        """Say whether a column is seldom below another, as a higher quantile of the same model is."""
        values, others = self._complete(name, other)
        return not len(values) or bool(np.mean(values >= others) >= _UNCROSSED)

    def could_be_quantile(self, name: str, level: float, actual: str) -> bool:
        """Say whether the actual values lie mostly on the side of a column that its level claims."""
        values, actuals = self._complete(name, actual)
        if len(values) < _FEWEST_FOR_TENDENCY:
            return True
        return bool(np.mean(actuals >= values if level < 0.5 else actuals <= values) >= _ONE_SIDED)

    def follows_error(self, name: str, actual: str, predicted: str) -> bool:
        """Say whether a column rises or falls with some form of the error. That is enough beside a telling name."""
        values, y, p = self._complete(name, actual, predicted)
        if len(values) < _FEWEST_FOR_TENDENCY:
            # So few rows prove no more than a formula, and may not even vary.
            return bool(len(values) and _fitting_formulas(values, y, p))
        follows = (abs(_rank_correlation(values, error)) >= _FOLLOWING for error in _errors(y, p))
        return any(follows) or self._fits_formula(name, actual, predicted)

    def _is_error(self, name: str, actual: str, predicted: str) -> bool:
        """Say whether a column is worked out from two others as an error is, whatever its name."""
        if not self._fits_formula(name, actual, predicted):
            return False
        # If e = y − p then p = y − e, so the formula alone does not say which of the two is the error.
        return not any(
            self._fits_formula(rival, third, name) and self._likelier_error(name, rival, third) == rival
            for rival, third in permutations((actual, predicted))
        )

    def _likelier_error(self, name: str, rival: str, third: str) -> str:
        """Choose the one that is unlike the third column, or else the later, since errors are worked out last."""
        unlike = [each for each in (name, rival) if not self.is_sized_like(each, third)]
        return unlike[0] if len(unlike) == 1 else max(name, rival, key=self.head.get_column_index)

    @np.errstate(all="ignore")
    def _fits_formula(self, name: str, actual: str, predicted: str) -> bool:
        values, y, p = self._complete(name, actual, predicted)
        # Beside a constant, the error is only the other column again.
        if len(values) < _FEWEST_FOR_FORMULA or not (np.ptp(values) and np.ptp(y) and np.ptp(p)):
            return False
        spread = np.abs(values - np.median(values)).mean()
        return any(gap <= _MOST_ROUNDING * spread for gap in _fitting_formulas(values, y, p))

    def errors_among(self, names: Sequence[str], pairs: Sequence[tuple[str, str]]) -> set[str]:
        """Find the columns that are the error of any of these pairs."""
        suspects = ((name, pair) for pair in pairs for name in self._near_an_error(names, *pair) if name not in pair)
        return {name for name, pair in suspects if self._is_error(name, *pair)}

    @np.errstate(all="ignore")
    def _near_an_error(self, names: Sequence[str], actual: str, predicted: str) -> list[str]:
        """Screen all the columns at once on a few rows, which spares most of them the full test."""
        if not names:
            return []
        some = slice(None, None, len(self[actual]) // _SCREENED_ROWS + 1)
        values, rounding = np.array([self._with_rounding(name)[:, some] for name in names]).swapaxes(0, 1)
        errors, drift = _errors_and_drift(*self._with_rounding(actual), *self._with_rounding(predicted))
        defined = np.isfinite(errors).any(axis=1)
        errors, drift = errors[defined][:, some], drift[defined][:, some]
        gaps = np.abs(values[:, None, None] - _FACTORS * errors)
        failing = (gaps > rounding[:, None, None] + np.abs(_FACTORS) * drift).mean(axis=3).min(axis=(1, 2), initial=1)
        return [name for name, share in zip(names, failing, strict=True) if share <= 0.5]

    def _with_rounding(self, name: str) -> Array:
        if name not in self._rounded:
            self._rounded[name] = np.array([self[name], _rounding(self[name])])
        return self._rounded[name]


def _errors(y: Array, p: Array) -> Array:
    """Give each form in which people write an error, one to a row."""
    with np.errstate(all="ignore"):
        error = y - p
        signed = [error, error / y, error / p, 2 * error / (np.abs(y) + np.abs(p)), np.log(y / p)]
        return np.array([*signed, *np.abs(signed), *np.square(signed), y / p, p / y, 1 - np.abs(error / y)])


@np.errstate(all="ignore")
def _fitting_formulas(values: Array, y: Array, p: Array) -> list[float]:
    """Give the mean gap to each form of the error that these values equal but for rounding."""
    errors, drift = _errors_and_drift(y, _rounding(y), p, _rounding(p))
    gaps = np.abs(values - _FACTORS * errors)
    fits = gaps <= _rounding(values) + np.abs(_FACTORS) * drift
    defined = np.isfinite(errors)
    rows = defined.sum(axis=1)
    fitting = ((fits & defined).sum(axis=2) >= (1 - _FAILING_SHARE) * rows) & (rows >= len(values) / 2)
    return [float(gap[fit & np.isfinite(gap)].mean()) for gap, fit in zip(gaps[fitting], fits[fitting], strict=True)]


def _errors_and_drift(y: Array, y_rounding: Array, p: Array, p_rounding: Array) -> tuple[Array, Array]:
    """The error may have been worked out before the other two columns were rounded. Also give how far that moves it."""
    errors = _errors(y, p)
    moved = [_errors(y + side * y_rounding, p - side * p_rounding) for side in (1, -1)]
    return errors, np.fmax.reduce(np.abs(np.array(moved) - errors))


def _rounding(values: Array) -> Array:
    """Give how far each value may be from the one that it was rounded from."""
    known = values[np.isfinite(values)]
    places = next((places for places in range(_MOST_DECIMALS + 1) if (known.round(places) == known).all()), None)
    half_a_unit = 0.0 if places is None else 0.5 * 10.0**-places
    return np.asarray(half_a_unit + _SINGLE_PRECISION * np.abs(values))


@np.errstate(all="ignore")
def _rank_correlation(first: Array, second: Array) -> float:
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < _FEWEST_FOR_TENDENCY:
        return 0.0
    ranks = [pl.Series(values[both]).rank().to_numpy() for values in (first, second)]
    return float(np.nan_to_num(np.corrcoef(ranks)[0, 1]))
