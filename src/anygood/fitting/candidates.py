"""The models and feature sets that the user asked for, checked and named."""

from collections.abc import Mapping
from typing import Any

from anygood.errors import InputError
from anygood.fitting.learners import Learner, learner_for
from anygood.formatting import listing
from anygood.options import each
from anygood.reading import find_column
from anygood.roles import OWN, Roles

# Each model has its own ladder and diagnosis, and a report can compare only so many.
MAX_MODELS = 20
# A feature set is labelled with all its columns up to this many. A larger one names fewer, and counts the others.
MAX_NAMES_IN_LABEL = 4


def feature_sets(features: Any, roles: Roles, columns: list[str], held_out: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Read "a,b", a list of names, or a list of such sets."""
    if features is None:
        default = tuple(name for name in roles.features if name not in held_out)
        if not default:
            raise InputError(
                f"There is no column to predict {roles.actual!r} from. Add one, or name it with --features."
            )
        return [default]
    columns = [name for name in columns if not name.startswith(OWN)]
    items = each(features, lambda item: item)
    several = any(len(_column_names(item, columns)) > 1 or isinstance(item, list | tuple) for item in items)
    sets = [tuple(dict.fromkeys(_column_names(item, columns))) for item in (items if several else [items])]
    for chosen in sets:
        _check_set(chosen, roles, held_out)
    return list(dict.fromkeys(sets))


def _column_names(item: Any, columns: list[str]) -> list[str]:
    if not isinstance(item, str) and hasattr(item, "__iter__"):
        return [name for part in item for name in _column_names(part, columns)]
    # A column's own name may hold a comma.
    parts = [str(item)] if str(item) in columns else [part.strip() for part in str(item).split(",")]
    return [find_column(part, columns) for part in parts if part]


def _check_set(chosen: tuple[str, ...], roles: Roles, held_out: tuple[str, ...]) -> None:
    if not chosen:
        raise InputError("--features names no column. Give names such as a,b, or leave it out to use them all.")
    if roles.actual in chosen:
        raise InputError(f"{roles.actual!r} is the target, so it cannot be among the --features.")
    for name in chosen:
        if name in held_out:
            raise InputError(f"Whole groups of {name!r} are held out, so it cannot be a feature. Use --split random.")


def candidates(model: Any, sets: list[tuple[str, ...]]) -> dict[str, Learner]:
    """Pair every model with every feature set."""
    models = _named(model)
    if not 1 <= len(models) * len(sets) <= MAX_MODELS:
        raise InputError(f"Give 1 to {MAX_MODELS} models, counting each feature set, not {len(models) * len(sets)}.")
    labels = [_label(names) for names in sets]
    if len(set(labels)) < len(labels):
        labels = [f"set {place}" for place in range(1, len(sets) + 1)]
    return {
        f"{name} ({label})" if len(sets) > 1 else name: learner_for(given, features)
        for name, given in models.items()
        for label, features in zip(labels, sets, strict=True)
    }


def _label(names: tuple[str, ...]) -> str:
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
