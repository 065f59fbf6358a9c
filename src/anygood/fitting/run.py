"""Split a table, fit the models, and hand over their predictions."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any, cast

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from anygood.errors import InputError
from anygood.fitting.candidates import candidates, feature_sets
from anygood.fitting.cases import Cases, Floats, every_row, joined
from anygood.fitting.description import column_notes, describe, identifier_notes
from anygood.fitting.ladder import with_ladder
from anygood.fitting.learners import Engine, Learner, Model
from anygood.fitting.least_squares import LeastSquares
from anygood.fitting.repeats import repeated_splits
from anygood.fitting.split_plan import SplitPlan, lay_out
from anygood.fitting.trial import Loss, Trial, row_losses
from anygood.formatting import count, listing
from anygood.progress import progress
from anygood.result import Fit, Fold
from anygood.roles import LAST_FOLD, OWN, SPLIT, Roles
from anygood.training import Training

FOLD_MEAN = OWN + "fold_mean"
THREADED_ROWS = 500_000


@dataclass(frozen=True)
class Predictions:
    """Every input row with each model's prediction. After cross-validation, the training rows follow again."""

    frame: pl.DataFrame
    roles: Roles
    training: Training


@dataclass(frozen=True)
class Outcome:
    """One model's part in a run."""

    learner: Learner
    model: Model
    fit: Fit
    # For every row: by the final model, and by the model of the fold that tests the row, if there is one.
    final: Floats
    judged: Floats


def fit_models(
    frame: pl.DataFrame,
    roles: Roles,
    *,
    model: Any = "linear",
    features: Any = None,
    test_size: float | None = None,
    seed: int = 42,
    split: str | None = None,
    gap: int = 0,
    cv: Any = None,
    loss: Loss | None = None,
) -> Predictions:
    """Fit each model on the training rows and predict every row.

    `loss` takes rows and their predictions and gives each row's cost. It replaces the squared error in choosing
    `best` and in `auto`.
    """
    everything = every_row(frame, roles)
    layout = lay_out(everything, test_size, seed, split, gap, cv)
    held_out = roles.group if layout.scheme == "group" else ()
    learners = candidates(model, feature_sets(features, roles, frame.columns, held_out))
    # A wild polynomial may overflow. Its predictions are then infinite, and are counted as such.
    with progress() as show, _threads(learners.values(), frame.height), np.errstate(over="ignore", invalid="ignore"):
        costly = any(learner.costly for learner in learners.values())
        trial_on = partial(
            Trial, scheme=layout.scheme, seed=layout.seed, gap=layout.gap, costly=costly, loss=loss, show=show
        )
        trial = trial_on(layout.train)
        outcomes = {name: _run(name, asked, everything, layout, trial, trial_on) for name, asked in learners.items()}
        best, how_chosen = _best(outcomes, layout, trial)
    training = Training(
        fits={name: outcome.fit for name, outcome in outcomes.items()},
        models={name: outcome.model for name, outcome in outcomes.items()},
        best=best,
        split=layout.kind,
        cross_validated=bool(layout.folds),
        notes=[
            layout.note,
            f"Features: {listing(outcomes[best].fit.features, 12)}.",
            *(f"{name} chose {outcomes[name].learner.name}." for name in learners if learners[name].kind == "auto"),
            *how_chosen,
            *(identifier_notes(frame, roles) if features is None else ()),
            *column_notes([outcome.model.engine for outcome in outcomes.values()], layout.used),
        ],
        method=_method(layout, trial),
    )
    wanted = {name for outcome in outcomes.values() for name in outcome.fit.features}
    judged = replace(
        roles,
        predicted={name: f"{OWN}predicted_{place}" for place, name in enumerate(outcomes)},
        split=layout.kind != "none",
        features=tuple(name for name in frame.columns if name in wanted),
        baseline=FOLD_MEAN if layout.folds else None,
    )
    return Predictions(_table(frame, judged, layout, outcomes), judged, training)


def _threads(learners: Collection[Learner], rows: int) -> AbstractContextManager[Any]:
    """Keep many small fits on one thread. More gain little, and on a busy machine they wait for each other."""
    if rows > THREADED_ROWS or any(learner.kind == "estimator" for learner in learners):
        return nullcontext()
    if any(learner.costly for learner in learners):
        # A limit reaches only the libraries that are loaded.
        import_module("sklearn.ensemble")
    return cast(AbstractContextManager[Any], threadpool_limits(1))


def _run(
    name: str, asked: Learner, everything: Cases, layout: SplitPlan, trial: Trial, trial_on: Callable[[Cases], Trial]
) -> Outcome:
    learner = trial.settle(asked)
    trial.show(f"Fitting {name} on {count(len(layout.train), 'row')}")
    engine = _sound_fit(learner, layout.train, layout.seed)
    fit = describe(learner, engine, layout.train)
    if not fit.features:
        reasons = listing(f"{column} is {why}" for column, why in engine.encoding.left_out)
        raise InputError(f"No feature is usable in the training rows: {reasons}. Name others with --features.")
    model = Model(engine, fit, everything.source.frame.select(fit.features).schema)
    final = engine.predict(everything)
    judged, folds, choices = final.copy(), [], []
    for place, fold in enumerate(layout.folds, 1):
        chosen = trial_on(fold.train).settle(asked)
        trial.show(f"Fitting {name}, fold {place} of {len(layout.folds)}")
        inner = _sound_fit(chosen, fold.train, layout.seed)
        judged[fold.test.rows] = predicted = inner.predict(fold.test)
        folds.append(_fold(place, fold.train, inner.predict(fold.train), fold.test, predicted))
        choices.append(chosen.name)
    fit = with_ladder(replace(fit, folds=folds), name, asked, learner, trial)
    if asked.kind == "auto" and choices:
        tally = listing(f"{choice} in {choices.count(choice)}" for choice in dict.fromkeys(choices))
        fit = replace(fit, notes=[*fit.notes, f"Each fold chose its own model: {tally}."])
    if layout.test and layout.kind in ("random", "group"):
        repeats = repeated_splits(learner, engine, final, layout)
        if isinstance(repeats, str):
            fit = replace(fit, notes=[*fit.notes, f"The split was not repeated: {repeats}."])
        else:
            fit = replace(fit, repeated_splits=repeats)
    return Outcome(learner, model, fit, final, judged)


def _sound_fit(learner: Learner, train: Cases, seed: int) -> Engine:
    engine = learner.fit(train, seed)
    terms = len(engine.basis) if isinstance(engine, LeastSquares) and not engine.penalty else 0
    if terms > len(train):
        way_out = "a lower degree" if learner.degree > 1 else "--model ridge"
        raise InputError(
            f"{learner.name} has {terms:,} terms, which {count(len(train), 'training row')} cannot determine. "
            f"Use {way_out} or fewer --features."
        )
    return engine


def _fold(place: int, train: Cases, fitted: Floats, test: Cases, predicted: Floats) -> Fold:
    rmse, mae = test.rmse(predicted), test.mean(np.abs(test.actual - predicted))
    r2 = 1 - float(np.square(rmse / test.deviation)) if test.deviation else None
    return Fold(place, len(train), len(test), train.rmse(fitted), rmse, mae, r2)


def _best(outcomes: dict[str, Outcome], layout: SplitPlan, trial: Trial) -> tuple[str, list[str]]:
    first, measure = next(iter(outcomes)), "cost" if trial.loss else "RMSE"
    if len(outcomes) == 1:
        return first, []
    if layout.folds:
        tested = joined([fold.test for fold in layout.folds])
        records = {name: (tested, outcome.judged[tested.rows]) for name, outcome in outcomes.items()}
        how = f"has the lowest {measure} on these same folds, so its score is a little optimistic"
    else:
        validations = {name: trial.validate(outcome.learner) for name, outcome in outcomes.items()}
        records = {name: (record.cases, record.predicted) for name, record in validations.items() if record}
        how = f"was chosen by its cross-validated {measure} inside the training rows"
        if len(records) < len(outcomes):
            how += f", where {listing(name for name in outcomes if name not in records)} could not be validated"
    if not records:
        return first, [f"The models could not be compared inside the training rows, so the first, {first}, is judged."]
    means = {name: cases.mean(row_losses(cases, predicted, trial.loss)) for name, (cases, predicted) in records.items()}
    best = min(means, key=lambda name: np.nan_to_num(means[name], nan=np.inf))
    return best, [f"{best} {how}."]


def _method(layout: SplitPlan, trial: Trial) -> list[str]:
    method = ["Encoding, filling in missing values and fitting use the training rows alone."]
    if layout.folds:
        method.append("Test scores pool each row's out-of-fold prediction. Training scores are of a fit to all rows.")
    if trial.folds:
        sample = "a seeded sample of " if len(trial.cases) < len(trial.train) else ""
        kind = {"random": "random fold", "group": "fold", "time": "expanding window"}[trial.scheme]
        method.append(
            f"The complexity ladder and the learning curve use {count(len(trial.folds), kind)}"
            f"{' of whole groups' if trial.scheme == 'group' else ''} in {sample}{len(trial.cases):,} training rows."
        )
    return method


def _table(frame: pl.DataFrame, roles: Roles, layout: SplitPlan, outcomes: dict[str, Outcome]) -> pl.DataFrame:
    table = frame.with_columns(pl.Series(roles.predicted[name], own.judged) for name, own in outcomes.items())
    if not roles.split:
        return table
    side = np.zeros(frame.height, dtype=np.uint32)
    if layout.test:
        side[layout.train.rows], side[layout.test.rows] = 1, 2
    overall = layout.train.mean(layout.train.actual)
    fold_mean = np.full(frame.height, overall)
    for fold in layout.folds:
        side[fold.test.rows], fold_mean[fold.test.rows] = 2, fold.train.mean(fold.train.actual)
    table = table.with_columns(pl.Series(SPLIT, [None, "train", "test"]).gather(side))
    if not layout.folds:
        return table
    table = table.with_columns(pl.Series(LAST_FOLD, np.isin(np.arange(frame.height), layout.folds[-1].test.rows)))
    again = table.with_columns(
        *(pl.Series(roles.predicted[name], own.final) for name, own in outcomes.items()),
        pl.lit("train").alias(SPLIT),
        pl.lit(overall).alias(FOLD_MEAN),
    )
    return pl.concat([table.with_columns(pl.Series(FOLD_MEAN, fold_mean)), again[layout.train.rows]])
