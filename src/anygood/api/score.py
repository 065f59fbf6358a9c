"""The main scores and nothing else, as fast as two arrays can be read."""

import math
import os
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.measures.metrics import METRICS, terms_of, value_of
from anygood.tally.terms import TERMS, Pairs, Sums, centre_of

# Small enough for a chunk's terms to stay in the processor's cache, and large enough that threads seldom wait.
CHUNK = 131_072
# A dot product this short runs on the calling thread. A longer one would start BLAS's own.
DOT = 8_192
CHUNKS_A_THREAD, MOST_THREADS = 4, 8


@dataclass(frozen=True)
class Score:
    """Point values. `mape` and `wape` are in percent, `bias` is actual − predicted, and NaN means undefined."""

    n: int
    sse: float
    mse: float
    rmse: float
    mae: float
    mape: float
    wape: float
    r2: float
    bias: float


SCORED = [METRICS[part.name] for part in fields(Score)[1:]]
NEEDED = sorted({"zero_actual"}.union(*(terms_of(m.formula) for m in SCORED if m.formula)) - {"weight"})


def score(actual: Any, predicted: Any, weight: Any = None) -> Score:
    """Give the main scores, with no intervals or findings. Missing values are refused.

    Examples
    --------
    >>> score([10, 20], [13, 19]).mae
    2.0
    """
    given = {"actual": actual, "predicted": predicted} | ({} if weight is None else {"weight": weight})
    if not all(type(each) is np.ndarray and each.ndim == 1 and each.shape == actual.shape for each in given.values()):
        from anygood.reading.frames import check_pairing

        check_pairing(given)
    return _score(*(_numbers(values, name) for name, values in given.items()))


def _numbers(values: Any, name: str) -> Array:
    try:
        array = np.ma.filled(values.astype(float), np.nan) if hasattr(values, "filled") else np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError
        return (array.astype(float) if array.dtype.kind == "O" else array).reshape(-1)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only, with none missing. anygood.check can read others.") from None


def _score(actual: Array, predicted: Array, weight: Array | None = None) -> Score:
    n = len(actual)
    if not n:
        raise InputError("There are no rows to score.")
    if weight is not None and not weight.min() > 0:
        if not (weight >= 0).all() or not weight.any():
            raise InputError("Weights must be zero or more, with none missing and at least one above zero.")
        return _score(actual[weight > 0], predicted[weight > 0], weight[weight > 0])
    centre = centre_of(actual)

    chunks = np.zeros((-(-n // CHUNK), len(NEEDED)))
    waiting = iter(range(len(chunks)))

    def add_up(_: int = 0) -> None:
        room = np.empty((5, min(n, CHUNK)))
        with np.errstate(all="ignore"):
            for index in waiting:
                rows = slice(index * CHUNK, (index + 1) * CHUNK)
                y, p = np.asarray(actual[rows], float), np.asarray(predicted[rows], float)
                pairs, extra = Pairs(y, p, centre, list(room[:, : len(y)])), () if weight is None else (weight[rows],)
                chunks[index] = [_sum(factors + extra) if (factors := TERMS[name](pairs)) else 0 for name in NEEDED]

    if (threads := min(os.cpu_count() or 1, len(chunks) // CHUNKS_A_THREAD, MOST_THREADS)) > 1:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(add_up, range(threads)))
    else:
        add_up()
    total = chunks.sum(axis=0)
    terms = dict(
        zip(NEEDED, total.tolist(), strict=True), weight=n if weight is None else float(weight.sum(dtype=float))
    )
    if not math.isfinite(terms["miss"] + terms["weight"]):
        raise InputError("Some values are missing or infinite. anygood.check leaves such rows out and counts them.")
    sums = Sums(terms, centre)
    return Score(n, *(math.nan if (value := value_of(metric, sums)[0]) is None else value for metric in SCORED))


def _sum(factors: tuple[Array, ...]) -> Any:
    if len(factors) == 2 and not len(factors[0]) % DOT:
        return np.vecdot(*(factor.reshape(-1, DOT) for factor in factors), dtype=float).sum()
    return np.einsum(("i->", "i,i->", "i,i,i->")[len(factors) - 1], *factors, dtype=float)
