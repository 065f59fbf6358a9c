"""Splits and models: a typed table goes in, and a table of predictions comes out."""

from anygood.fitting.fitted import MatchedModel, match_columns
from anygood.fitting.given import GivenRows, given_rows
from anygood.fitting.learners import Model
from anygood.fitting.probe import ModelProbe
from anygood.fitting.run import Predictions, fit_models
from anygood.fitting.running_date import running_date

__all__ = [
    "GivenRows",
    "MatchedModel",
    "Model",
    "ModelProbe",
    "Predictions",
    "fit_models",
    "given_rows",
    "match_columns",
    "running_date",
]
