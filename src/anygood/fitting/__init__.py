"""Splits and models: a typed table goes in, and a table of predictions comes out."""

from anygood.fitting.fitted import describe_fitted, features_of, predict_with
from anygood.fitting.learners import Model
from anygood.fitting.run import Predictions, fit_models

__all__ = ["Model", "Predictions", "describe_fitted", "features_of", "fit_models", "predict_with"]
