"""Shorthands for looking into a report."""

import numpy as np

import anygood
from anygood.rendering.document import compose
from anygood.rendering.terminal import Terminal


def full(report):
    """What --full prints."""
    return Terminal().write(compose(report.result))


def model_of(report, name=None):
    return report.result.models[name or report.best]


def scores(actual, predicted, **options):
    return model_of(anygood.check(actual=actual, predicted=predicted, **options)).scores


def values(report, name=None):
    return {metric: estimate.value for metric, estimate in model_of(report, name).scores.values.items()}


def finding(report, code):
    return next((each for each in report.findings if each.code == code), None)


def warnings(report):
    return [each.code for each in report.findings if each.severity != "info"]


def traits(report):
    return [each.code for each in report.findings if each.kind == "trait"]


def answers(report):
    return [each.answer for each in model_of(report).answers]


def sales(seed, rows=300):
    """Positive actual values, and a useful but imperfect prediction of them."""
    random = np.random.default_rng(seed)
    predicted = random.uniform(20, 100, rows)
    return predicted + random.laplace(0.3, 2, rows).clip(-15), predicted
