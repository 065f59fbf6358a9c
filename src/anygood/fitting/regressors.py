"""Refuses whatever is not a regressor. A classifier's labels would be scored as if they were amounts."""

import json
from typing import Any

import numpy as np

from anygood.errors import InputError
from anygood.fitting.wrappers import is_a, is_from, predictors_of

# How the objectives of classifiers begin, in LightGBM and XGBoost.
CLASS_OBJECTIVES = ("binary", "multi")


def check_regressor(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"model takes an estimator, not its class. Write {estimator.__name__}().")
    if not hasattr(estimator, "predict"):
        raise InputError(f"model takes an estimator with a predict method, not {type(estimator).__name__}.")
    for step in reversed(predictors_of(estimator)):
        if _is_classifier(step):
            raise InputError(f"{type(step).__name__} is a classifier. Give a regressor.")


def _is_classifier(model: Any) -> bool:
    if is_from(model, "statsmodels"):
        return _predicts_classes(getattr(model, "model", model))
    if is_a(model, "Booster"):
        return _objective(model).startswith(CLASS_OBJECTIVES)
    if is_a(model, "RegressorMixin"):
        return False
    declared = is_a(model, "ClassifierMixin") or getattr(model, "_estimator_type", None) == "classifier"
    classes = getattr(model, "classes_", None)
    return declared or (classes is not None and len(classes) > 0)


def _objective(booster: Any) -> str:
    if is_from(booster, "xgboost"):
        return str(json.loads(booster.save_config())["learner"]["objective"]["name"])
    if is_from(booster, "lightgbm"):
        return str(booster.dump_model(num_iteration=1).get("objective", ""))
    return ""


def _predicts_classes(model: Any) -> bool:
    """For statsmodels, where a logit of shares between 0 and 1 is a regression."""
    if is_a(model, "MultinomialModel", "OrderedModel"):
        return True
    binomial = is_a(model, "BinaryModel") or is_a(getattr(model, "family", None), "Binomial")
    return binomial and bool(np.isin(model.endog, (0, 1)).all())
