"""A plain function as a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Function:
    """Takes the table's columns, and gives a prediction for each row."""

    predict: Callable[[Any], Any]


def as_model(model: Any) -> Any:
    is_function = callable(model) and not isinstance(model, type) and not hasattr(model, "predict")
    return Function(model) if is_function else model


def name_of(model: Any) -> str:
    name = getattr(model.predict, "__name__", "") if isinstance(model, Function) else type(model).__name__
    return name if name.isidentifier() else "function"
