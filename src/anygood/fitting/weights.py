"""Gets the rows' weights to the regressor, however it is wrapped."""

from typing import Any

from anygood.errors import InputError
from anygood.fitting.cases import Floats
from anygood.fitting.wrappers import COMMITTEES, held_by, is_a, steps_of

WEIGHT = "sample_weight"
# Other libraries' wrappers pass on whatever keywords they get under these names.
ANY_KEYWORDS = ("params", "fit_params", "kwargs")


def fit_weighted(estimator: Any, inputs: Any, actual: Floats, weight: Floats) -> None:
    """Fit by a keyword, or by scikit-learn's metadata routing where that is on or no keyword will do."""
    from sklearn import config_context, get_config

    keyword = _keyword(estimator)
    is_wrapped = len(steps_of(estimator)) > 1
    if keyword and not (is_wrapped and get_config()["enable_metadata_routing"]):
        estimator.fit(inputs, actual, **{keyword: weight})
        return
    with config_context(enable_metadata_routing=True):
        for step in reversed(steps_of(estimator)):
            _request_weights(step)
        estimator.fit(inputs, actual, **{WEIGHT: weight})


def _keyword(estimator: Any) -> str | None:
    """Give the keyword that reaches the regressor, such as ridge__sample_weight, or None if no single one does."""
    from sklearn.utils.validation import has_fit_parameter

    if is_a(estimator, "Pipeline"):
        name, last = estimator.steps[-1]
        inner = _keyword(last)
        return inner and f"{name}__{inner}"
    if is_a(estimator, *COMMITTEES):
        return WEIGHT if {_keyword(held) for held in held_by(estimator)} == {WEIGHT} else None
    if has_fit_parameter(estimator, WEIGHT):
        return WEIGHT
    if keywords := [_keyword(held) for held in held_by(estimator)]:
        return keywords[0]
    if any(has_fit_parameter(estimator, name) for name in ANY_KEYWORDS):
        return WEIGHT
    raise InputError(f"{type(estimator).__name__} cannot train with weights. Leave out --weight or change the model.")


def _request_weights(step: Any) -> None:
    """Have regressors and scorers ask for the weights. A transformer gets them only if the user said so."""
    from sklearn.linear_model import LinearRegression
    from sklearn.utils.validation import has_fit_parameter

    if is_a(step, "TransformedTargetRegressor") and step.regressor is None:
        # scikit-learn 1.6 makes its default regressor without asking for the weights.
        _request_weights(step.set_params(regressor=LinearRegression()).regressor)
    predicts = hasattr(step, "predict")
    if has_fit_parameter(step, WEIGHT) and hasattr(step, "set_fit_request"):
        step.set_fit_request(sample_weight=predicts or _consumes(step, "fit"))
    if predicts and hasattr(step, "set_score_request"):
        step.set_score_request(sample_weight=True)
    if is_a(step, "BaseSearchCV") and step.scoring is None and not _consumes(step.estimator, "score"):
        # A transformed target's own score is R², but routing cannot bring the weights to it.
        step.scoring = "r2"
    if predicts and getattr(step, "scoring", None) is not None:
        step.scoring = _weighted_scoring(step.scoring)


def _consumes(step: Any, method: str) -> bool:
    return bool(step.get_metadata_routing().consumes(method, [WEIGHT]))


def _weighted_scoring(scoring: Any) -> Any:
    from sklearn.metrics import get_scorer

    if isinstance(scoring, list | tuple | set):
        return {name: _weighted_scoring(name) for name in scoring}
    if isinstance(scoring, dict):
        return {name: _weighted_scoring(each) for name, each in scoring.items()}
    scorer = get_scorer(scoring)
    return scorer.set_score_request(sample_weight=True) if hasattr(scorer, "set_score_request") else scorer
