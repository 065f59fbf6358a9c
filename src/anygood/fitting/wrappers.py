"""Looks inside pipelines, searches and other estimators that hold estimators."""

from collections.abc import Mapping
from typing import Any

# Where a wrapper keeps the estimators that predict for it. The fitted ones come first.
HELD = ("best_estimator_", "regressor_", "estimator_", "regressor", "estimator")
COMMITTEES = ("VotingRegressor", "StackingRegressor")


def is_a(thing: Any, *kinds: str) -> bool:
    """Test for a class by its name, so that its library need not be imported."""
    return any(kind.__name__ in kinds for kind in type(thing).__mro__)


def is_from(thing: Any, library: str) -> bool:
    return any(kind.__module__.partition(".")[0] == library for kind in type(thing).__mro__)


def steps_of(estimator: Any) -> list[Any]:
    """List an estimator and all those inside it, with any that a search would try in their place."""
    settings = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    steps = [estimator, *(step for step in settings if _is_estimator(step))]
    return steps + [step for search in steps for tried in _alternatives(search) for step in steps_of(tried)]


def _is_estimator(thing: Any) -> bool:
    return hasattr(thing, "fit") and not isinstance(thing, type)


def _alternatives(search: Any) -> list[Any]:
    grids = getattr(search, "param_grid", None) or getattr(search, "param_distributions", None) or []
    choices = [values for grid in ([grids] if isinstance(grids, Mapping) else grids) for values in grid.values()]
    return [value for values in choices if isinstance(values, list | tuple) for value in values if _is_estimator(value)]


def held_by(wrapper: Any) -> list[Any]:
    """Give the estimators to which a search, a committee or a like wrapper hands its rows."""
    if is_a(wrapper, *COMMITTEES):
        members = getattr(wrapper, "estimators_", None) or [member for _, member in wrapper.estimators]
        return [member for member in members if _is_estimator(member)]
    if not (type(wrapper).__module__.startswith("sklearn.") or is_a(wrapper, "BaseSearchCV")):
        return []
    return [held for name in HELD if _is_estimator(held := getattr(wrapper, name, None))][:1]


def first_steps(estimator: Any) -> list[Any]:
    """Give the estimators that receive the columns as they were passed."""
    if is_a(estimator, "Pipeline"):
        inner = [step for _, step in estimator.steps if _is_estimator(step)][:1]
    else:
        inner = held_by(estimator)
    return [step for each in inner for step in first_steps(each)] or [estimator]


def predictors_of(estimator: Any) -> list[Any]:
    """List an estimator and those inside it whose predictions it passes on, the innermost last."""
    inner = [estimator.steps[-1][1]] if is_a(estimator, "Pipeline") else held_by(estimator)
    return [estimator, *(step for each in inner for step in predictors_of(each))]
