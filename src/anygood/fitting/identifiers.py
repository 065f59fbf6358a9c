"""Does a model hold for a new patient? Where an identifier repeats, a random split tests only on known ones."""

import numpy as np
import polars as pl

from anygood.diagnosis.relations import FEWEST_LABELS
from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats, Index
from anygood.fitting.learners import Learner
from anygood.fitting.trial import EXACT, FOLDS, MAX_ROWS, Trial
from anygood.measures.distributions import t_limit
from anygood.reading.names import words
from anygood.reading.roles.naming import says_key
from anygood.roles import OWN
from anygood.training import HeldOut

# No table tells 200 patients from 200 cities. Only the name says that the labels will be new in use.
INDIVIDUALS = {"patient", "subject", "participant", "respondent", "person", "individual", "student", "pupil", "animal"}
INDIVIDUALS |= {"customer", "client", "user", "member", "employee", "household", "account", "player", "specimen"}
# These add nothing to such a name, as in `patient_no`.
NUMBERING = {"no", "nr", "num", "number", "code", "ref"}
# With fewer repeats, too few test rows have a relative in training to move a score.
MIN_REPEATED_SHARE = 0.1
# Each identifier costs a cross-validation.
MAX_IDENTIFIERS = 2
# The false-alarm rate for each identifier, which is low because it leads to a warning.
CHANCE = 0.002
# An RMSE that is a tenth higher on new cases would mislead whoever quotes the score.
MATERIAL_RATIO = 1.1


def repeated_identifiers(cases: Cases) -> list[str]:
    """Name the columns that identify a case and repeat, those with most labels first."""
    frame, roles = cases.source.frame, cases.source.roles
    named = [name for name in roles.features if _names_a_case(name) and name not in roles.time]
    labels = {}
    for name in dict.fromkeys([*named, *([roles.id] if roles.id and not roles.id.startswith(OWN) else [])]):
        column = frame[name].gather(cases.rows).drop_nulls()
        is_label = column.dtype in (pl.String, pl.Int64) or (column.dtype.is_float() and (column % 1 == 0).all())
        if is_label and FEWEST_LABELS <= column.n_unique() <= len(column) - MIN_REPEATED_SHARE * len(cases):
            labels[name] = column.n_unique()
    return sorted(labels, key=lambda name: -labels[name])[:MAX_IDENTIFIERS]


def _names_a_case(name: str) -> bool:
    own = [word for word in words(name) if word not in NUMBERING]
    return says_key(name) or (len(own) == 1 and own[0].removesuffix("id") in INDIVIDUALS)


def worse_when_held_out(learner: Learner, identifiers: list[str], trial: Trial) -> HeldOut | None:
    """Give the identifier whose new labels are predicted worst, if clearly worse than the known ones."""
    found = [each for name in identifiers if (each := _held_out(learner, name, trial))]
    return max(found, key=lambda each: each.new_rmse, default=None)


def _held_out(learner: Learner, column: str, trial: Trial) -> HeldOut | None:
    """Predict the same training rows twice, from equally many others: in random folds, and in folds of whole labels."""
    label = _shuffled_labels(trial.train.source.frame[column], trial.seed)
    if len(trial.train) > MAX_ROWS:
        # A sample of single rows would part the relatives.
        own = label[trial.train.rows]
        trial = trial.within(trial.train[np.sort(np.argsort(own, kind="stable")[:MAX_ROWS])])
    if not (known := trial.validate(learner)) or (new := _by_whole_labels(learner, trial, label)) is None:
        return None
    both = np.isfinite(new[known.cases.rows])
    cases = known.cases[both]
    if len(np.unique(label[cases.rows])) < FEWEST_LABELS / 2:
        return None
    as_known, as_new = known.predicted[both], new[cases.rows]
    if cases.rmse(as_new) <= MATERIAL_RATIO * cases.rmse(as_known) or _is_rounding(cases, as_new):
        return None
    excess = ((cases.actual - as_new) ** 2 - (cases.actual - as_known) ** 2) / cases.rmse(as_new) ** 2
    if not _surely_positive(cases, excess, label[cases.rows]):
        return None
    return HeldOut(
        column=column, known_rmse=cases.rmse(as_known), new_rmse=cases.rmse(as_new), rmse_of_mean=cases.deviation
    )


def _is_rounding(cases: Cases, predicted: Floats) -> bool:
    return cases.rmse(predicted) <= EXACT * (cases.deviation or abs(cases.actual[0]))


def _shuffled_labels(column: pl.Series, seed: int) -> Index:
    """Number the labels in a random order. Each blank is a case of its own."""
    codes = column.rank("dense").fill_null(0).to_numpy().astype(np.intp)
    blank = column.is_null().to_numpy()
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    shuffled: Index = np.random.default_rng(seed).permutation(codes.max() + 1)[codes]
    return shuffled


def _by_whole_labels(learner: Learner, trial: Trial, label: Index) -> Floats | None:
    """Give a prediction for each row of the table that a fold tests, and NaN for the others."""
    cases, predicted = trial.cases, np.full(len(label), np.nan)
    fold = np.unique(label[cases.rows], return_inverse=True)[1] % FOLDS
    if fold.max() < FOLDS - 1:
        return None
    for at in range(len(trial.folds)):
        trial.show(f"Validating {learner.name} on new identifiers, fold {at + 1} of {len(trial.folds)}")
        test = cases[fold == at]
        try:
            predicted[test.rows] = learner.fit(cases[fold != at], trial.seed).predict(test)
        except InputError:
            return None
    return predicted


def _surely_positive(cases: Cases, values: Floats, label: Index) -> bool:
    """A one-sided t test of the mean, with each label as a cluster."""
    sums = np.bincount(np.unique(label, return_inverse=True)[1], cases.weight * (values - cases.mean(values)))
    standard_error = float(np.sqrt((sums**2).sum() * len(sums) / (len(sums) - 1))) / len(cases)
    return cases.mean(values) > t_limit(2 * CHANCE, len(sums) - 1) * standard_error
