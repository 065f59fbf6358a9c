"""The main scores and nothing else, as fast as two arrays can be read."""

import math
import os
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields
from typing import Any, cast

import numpy as np

from anygood.api.types import Values
from anygood.arrays import Array
from anygood.errors import InputError
from anygood.forks import claim_polars
from anygood.metrics import terms
from anygood.metrics.catalogue import METRICS
from anygood.metrics.pairs import ROOMS, Pairs, centre_of
from anygood.metrics.plain import ABSOLUTE, SQUARED
from anygood.metrics.sums import WEIGHT, Sums

# Small enough for a chunk's terms to stay in the processor's cache, and large enough that threads seldom wait.
CHUNK = 131_072
# A dot product this short runs on the calling thread. A longer one would start BLAS's own.
DOT = 8_192
# With fewer chunks than this, a thread takes longer to start than it saves.
CHUNKS_A_THREAD = 4
# Past this many, threads only wait for memory.
MOST_THREADS = 8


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
NEEDED = cast(list[terms.Term], [*dict.fromkeys(term for m in SCORED for term in m.terms if term != WEIGHT)])
# A sum of squares is a dot product of its root, which needs no array of squares.
ROOTS: dict[terms.Term, terms.Term] = {SQUARED: terms.error, terms.centred_squared_actual: terms.centred_actual}


def score(actual: Values, predicted: Values, weight: Values | None = None) -> Score:
    """Give the main scores, with no intervals or findings. Missing values are refused.

    Examples
    --------
    >>> score([10, 20], [13, 19]).mae
    2.0
    """
    given: dict[str, Any] = {"actual": actual, "predicted": predicted} | ({} if weight is None else {"weight": weight})
    shape = getattr(actual, "shape", None)
    if not all(type(each) is np.ndarray and each.ndim == 1 and each.shape == shape for each in given.values()):
        from anygood.reading.frames import check_pairing

        # Polars makes an array of a frame, though not of a series, on its own threads.
        if any(type(each).__module__.startswith("polars.dataframe") for each in given.values()):
            claim_polars()
        check_pairing(given)
    return _score(*(_numbers(values, name) for name, values in given.items()))


def _numbers(values: Any, name: str) -> Array:
    refusal = f"{name} must hold numbers only, with none missing. anygood.check can read others."
    try:
        array = np.ma.filled(values.astype(float), np.nan) if hasattr(values, "filled") else np.asarray(values)
        array = array.astype(float) if array.dtype.kind == "O" else array
    except (TypeError, ValueError):
        raise InputError(refusal) from None
    if array.dtype.kind not in "biuf":
        raise InputError(refusal)
    return array.reshape(-1)


def _score(actual: Array, predicted: Array, weight: Array | None = None) -> Score:
    if not len(actual):
        raise InputError("There are no rows to score.")
    if weight is not None and not weight.min() > 0:
        if not (weight >= 0).all() or not weight.any():
            raise InputError("Weights must be zero or more, with none missing and at least one above zero.")
        return _score(actual[weight > 0], predicted[weight > 0], weight[weight > 0])
    sums = _sums(actual, predicted, weight)
    if not math.isfinite(sums[ABSOLUTE] + sums.weight):
        raise InputError("Some values are missing or infinite. anygood.check leaves such rows out and counts them.")
    return Score(len(actual), *(math.nan if (value := each.value(sums)[0]) is None else value for each in SCORED))


def _sums(actual: Array, predicted: Array, weight: Array | None) -> Sums:
    centre = centre_of(actual)
    # Each chunk has its own row here, so the total is the same whichever thread took it.
    by_chunk = np.zeros((-(-len(actual) // CHUNK), len(NEEDED)))

    def add_up(chunks: Iterator[int]) -> None:
        room = np.empty((ROOMS, min(len(actual), CHUNK)))
        with np.errstate(all="ignore"):
            for chunk in chunks:
                rows = slice(chunk * CHUNK, (chunk + 1) * CHUNK)
                y, p = np.asarray(actual[rows], float), np.asarray(predicted[rows], float)
                pairs = Pairs.of(y, p, centre=centre, room=list(room[:, : len(y)]))
                by_chunk[chunk] = [_sum(term, pairs, None if weight is None else weight[rows]) for term in NEEDED]

    waiting = iter(range(len(by_chunk)))
    if (threads := len(by_chunk) // CHUNKS_A_THREAD) > 1:
        from concurrent.futures import ThreadPoolExecutor

        threads = min(threads, os.cpu_count() or 1, MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(add_up, [waiting] * threads))
    else:
        add_up(waiting)
    total: dict[Hashable, Any] = dict(zip(NEEDED, by_chunk.sum(axis=0).tolist(), strict=True))
    total[WEIGHT] = len(actual) if weight is None else float(weight.sum(dtype=float))
    return Sums(total, centre)


def _sum(term: terms.Term, pairs: Pairs, weight: Array | None) -> Any:
    root = ROOTS.get(term)
    if (values := (root or term)(pairs)) is None:
        return 0.0
    factors = [values, values] if root else [values]
    if weight is not None:
        factors.append(weight)
    if len(factors) == 2 and not len(values) % DOT:
        return np.vecdot(*(factor.reshape(-1, DOT) for factor in factors), dtype=float).sum()
    return np.einsum(("i->", "i,i->", "i,i,i->")[len(factors) - 1], *factors, dtype=float)
