"""The models and feature sets that the user asked for, checked and named."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.fitting.features import FeatureChoices, FeatureSet, written
from anygood.fitting.learners import Learner, learner_for
from anygood.formatting import listing
from anygood.roles import OWN, Roles

# Each model has its own ladder and diagnosis, and a report can compare only so many.
MAX_MODELS = 20
# A feature set is labelled with all its columns up to this many. A larger one names fewer, and counts the others.
MAX_NAMES_IN_LABEL = 4


def feature_choices(frame: pl.DataFrame, roles: Roles, held_out: tuple[str, ...]) -> FeatureChoices:
    columns = [name for name in frame.columns if not name.startswith(OWN)]
    return FeatureChoices(
        actual=roles.actual,
        columns=columns,
        labels=frozenset(name for name, kind in frame.schema.items() if kind == pl.String or name in roles.group),
        defaults=tuple(name for name in roles.features if name not in held_out),
        held_out=held_out,
    )


def candidates(model: Any, sets: list[FeatureSet], log: Any, for_mean: bool) -> dict[str, Learner]:
    """Pair every model with every feature set."""
    if log not in (True, False):
        raise InputError(f"log takes True or False, not {log!r}.")
    models = _named(model)
    if not 1 <= len(models) * len(sets) <= MAX_MODELS:
        raise InputError(f"Give 1 to {MAX_MODELS} models, counting each feature set, not {len(models) * len(sets)}.")
    labels = [_label(chosen.names) for chosen in sets]
    if len(set(labels)) < len(labels):
        labels = [f"set {place}" for place in range(1, len(sets) + 1)]
    learners = {
        f"{name} ({label})" if len(sets) > 1 else name: _learner(given, chosen)
        for name, given in models.items()
        for label, chosen in zip(labels, sets, strict=True)
    }
    return {name: replace(learner, log=bool(log), for_mean=for_mean) for name, learner in learners.items()}


def _learner(model: Any, chosen: FeatureSet) -> Learner:
    learner = learner_for(model, chosen.columns)
    if chosen.products and learner.kind == "estimator":
        raise InputError(
            f"Only least squares takes a term such as {written(chosen.products[0])}, and {learner.name} takes "
            "columns. Add the term to the table, or use --model linear."
        )
    return learner if learner.kind == "boosting" else replace(learner, products=chosen.products)


def _label(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= MAX_NAMES_IN_LABEL else listing(names, MAX_NAMES_IN_LABEL - 1)


def _named(model: Any) -> dict[str, Any]:
    if isinstance(model, Mapping):
        return {str(name): given for name, given in model.items()}
    named: dict[str, Any] = {}
    for given in model if isinstance(model, list | tuple) else ["linear" if model is None else model]:
        stem = name = given if isinstance(given, str) else type(given).__name__
        copies = 1
        while name in named and not isinstance(given, str):
            copies += 1
            name = f"{stem} {copies}"
        named[name] = given
    return named
