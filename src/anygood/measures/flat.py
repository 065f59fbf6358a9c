"""A result's scores under flat names, as experiment trackers take them."""

import math
import re
from collections.abc import Iterator

from anygood.measures.gates import shares_of
from anygood.reading.names import distinct
from anygood.result import Estimate, ModelResult, Result


def flat_metrics(targets: dict[str, Result]) -> dict[str, float]:
    """The best model's names are bare. Where there are several models or targets, each one's name is a prefix."""
    flat: dict[str, float] = {}
    for target, result in zip(_prefixes(list(targets)), targets.values(), strict=True):
        models = dict(zip(_prefixes(list(result.models)), result.models.values(), strict=True))
        for prefix, model in ({"": result.models[result.best]} | models).items():
            flat |= {target + prefix + name: value for name, value in _numbers(model)}
    return flat


def _prefixes(names: list[str]) -> list[str]:
    plain = distinct(re.sub(r"[^\w-]", "_", name) for name in names)
    return [re.sub(r"[^\w-]", "_", name) + "." for name in plain] if len(names) > 1 else [""]


def _numbers(model: ModelResult) -> Iterator[tuple[str, float]]:
    estimates: dict[str, Estimate] = {}
    for part, scores in model.metrics.items():
        prefix = "train_" if part == "train" else ""
        estimates |= {prefix + name: each for name, each in ({"n": Estimate(scores.n)} | scores.values).items()}
    for name, found in shares_of(model).items():
        estimates |= {f"{name}_{place}" if len(found) > 1 else name: each for place, each in enumerate(found, 1)}
    for name, each in estimates.items():
        for suffix, value in (("", each.value), ("_low", each.low), ("_high", each.high)):
            if value is not None and math.isfinite(value):
                yield name + suffix, float(value)
