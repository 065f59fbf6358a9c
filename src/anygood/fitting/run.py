"""Split a table, fit the models, and hand over their predictions."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.candidates import candidates, feature_choices
from anygood.fitting.cases import Cases, Floats, Index, every_row, joined
from anygood.fitting.description import column_notes, describe, identifier_notes
from anygood.fitting.given import GivenRows
from anygood.fitting.identifiers import repeated_identifiers, worse_when_held_out
from anygood.fitting.ladder import with_ladder
from anygood.fitting.learners import Engine, Learner, Model
from anygood.fitting.least_squares import LeastSquares
from anygood.fitting.logarithm import plain
from anygood.fitting.probe import ModelProbe
from anygood.fitting.refit import Refitter
from anygood.fitting.repeats import repeated_splits
from anygood.fitting.split_plan import SEED, SplitPlan, plan_split
from anygood.fitting.splits import Partition
from anygood.fitting.threads import thread_limit
from anygood.fitting.transforms import sources_of
from anygood.fitting.trial import LossFunction, Trial, row_losses
from anygood.formatting import count, listing
from anygood.progress import progress
from anygood.result import Fit, Fold
from anygood.roles import LAST_FOLD, OWN, SPLIT, Roles
from anygood.training import Probe, Training

FOLD_MEAN = OWN + "fold_mean"
# The note on features names this many, and counts the others.
MAX_NOTED_FEATURES = 12
# What drives the predictions is measured on this many folds.
MAX_PROBED_FOLDS = 10


@dataclass(frozen=True)
class Predictions:
    """Every input row with each model's prediction. After cross-validation, the training rows follow again."""

    frame: pl.DataFrame
    roles: Roles
    training: Training


@dataclass(frozen=True, kw_only=True)
class ModelOutcome:
    """One model's part in a run."""

    asked: Learner
    # The same, unless `auto` was asked for.
    learner: Learner
    better_rung: Learner | None
    model: Model
    fit: Fit
    # For every row: by the final model, and by the model of the fold that tests the row, if there is one.
    final: Floats
    judged: Floats
    probes: list[Probe]


@dataclass(frozen=True, kw_only=True)
class FoldOutcome:
    """One model's part in a fold of `--cv`."""

    learner: Learner
    rows: Index
    predicted: Floats
    scores: Fold
    engine: Engine


def fit_models(
    frame: pl.DataFrame,
    roles: Roles,
    *,
    model: Any = "linear",
    features: Any = None,
    test_size: float | None = None,
    seed: int = SEED,
    split: str | None = None,
    gap: int = 0,
    cv: Any = None,
    log: bool = False,
    seek_identifiers: bool = True,
    loss_for: Callable[[pl.DataFrame], LossFunction | None] = lambda trained: None,
    given: GivenRows | None = None,
) -> Predictions:
    """Fit each model on the training rows and predict every row.

    `loss_for` takes the training rows, and may give a loss to replace the squared error in choosing `best` and in
    `auto`. `given` holds the same rows untouched, for an estimator that takes the table.
    """
    everything = every_row(frame, roles, given)
    plan = plan_split(everything, test_size=test_size, seed=seed, split=split, gap=gap, cv=cv)
    choices = feature_choices(frame, roles, held_out=roles.group if plan.scheme == "group" else ())
    sets = choices.read(features)
    loss = loss_for(frame[plan.train.rows])
    learners = candidates(model, sets, log, for_mean=loss is None or loss.for_mean)
    identifiers = repeated_identifiers(plan.train) if seek_identifiers and plan.kind == "random" else []
    # A wild polynomial may overflow. Its predictions are then infinite, and are counted as such.
    with (
        progress() as show,
        thread_limit(learners.values(), frame.height),
        np.errstate(over="ignore", invalid="ignore"),
    ):
        costly = any(learner.costly for learner in learners.values())
        trial = Trial(
            train=plan.train,
            scheme=plan.scheme,
            seed=plan.seed,
            gap=plan.gap,
            reach=plan.reach,
            costly=costly,
            loss=loss,
            show=show,
        )
        outcomes = {name: _run(name, asked, everything, plan, trial) for name, asked in learners.items()}
        best, how_chosen = _best(outcomes, plan, trial)
        held_out = {name: worse_when_held_out(own.learner, identifiers, trial) for name, own in outcomes.items()}
    notes = [plan.note, f"Features: {listing(outcomes[best].fit.features, MAX_NOTED_FEATURES)}."]
    notes += [f"{name} chose {own.learner.name}." for name, own in outcomes.items() if own.asked.kind == "auto"]
    notes += how_chosen
    for own in outcomes.values():
        if own.learner.time_use:
            notes.append(f"Boosting {own.learner.time_use.value.format(roles.time[0])}.")
    if any(chosen.products for chosen in sets) and any(own.learner.kind == "boosting" for own in outcomes.values()):
        notes.append("Boosting was given the columns alone, since trees find products and curves for themselves.")
    if features is None:
        notes += identifier_notes(frame, roles)
    notes += column_notes([plain(outcome.model.engine) for outcome in outcomes.values()], plan.used)
    refitter = Refitter(
        plan=plan,
        trial=replace(trial, costly=True, show=lambda text: None),
        choices=choices,
        learners={name: own.learner for name, own in outcomes.items()},
        better_rungs={name: own.better_rung for name, own in outcomes.items() if own.better_rung},
        one_model=len(learners) == len(sets) and all(asked.kind != "auto" for asked in learners.values()),
        one_set=len(sets) == 1,
    )
    training = Training(
        fits={name: outcome.fit for name, outcome in outcomes.items()},
        models={name: outcome.model for name, outcome in outcomes.items()},
        best=best,
        split=plan.kind,
        cross_validated=bool(plan.folds),
        notes=notes,
        method=_method(plan, trial),
        held_out={name: found for name, found in held_out.items() if found},
        refit=refitter,
        probes={name: outcome.probes for name, outcome in outcomes.items()},
    )
    judged = _judged_roles(frame, roles, plan, outcomes)
    return Predictions(frame=_table(frame, judged, plan, outcomes), roles=judged, training=training)


def _run(name: str, asked: Learner, everything: Cases, plan: SplitPlan, trial: Trial) -> ModelOutcome:
    learner = trial.settle(asked)
    trial.show(f"Fitting {name} on {count(len(plan.train), 'row')}")
    model = _final_model(learner, plan)
    final = model.engine.predict(everything)
    tested = _cross_validate(name, asked, plan, trial)
    judged = final.copy()
    for fold in tested:
        judged[fold.rows] = fold.predicted
    fit, rung = with_ladder(replace(model.fit, folds=[fold.scores for fold in tested]), name, asked, learner, trial)
    if asked.kind == "auto" and tested:
        choices = Counter(fold.learner.name for fold in tested)
        tally = listing(f"{choice} in {folds}" for choice, folds in choices.items())
        fit = _with_note(fit, f"Each fold chose its own model: {tally}.")
    if plan.test and plan.kind in ("random", "group"):
        repeats = repeated_splits(learner, model.engine, final, plan)
        if isinstance(repeats, str):
            fit = _with_note(fit, f"The split was not repeated: {repeats}.")
        else:
            fit = replace(fit, repeated_splits=repeats)
    return ModelOutcome(
        asked=asked,
        learner=learner,
        better_rung=rung,
        model=model,
        fit=fit,
        final=final,
        judged=judged,
        probes=_probes(model, learner, tested, plan),
    )


def _probes(model: Model, learner: Learner, tested: list[FoldOutcome], plan: SplitPlan) -> list[Probe]:
    given = plan.train.source.given
    if not tested:
        return [ModelProbe(given=given, features=model.features, predict=model.predict_given)]
    features = tuple(sources_of(learner.features, given.typed.columns))
    return [
        ModelProbe(
            given=given, features=features, predict=replace(model, engine=fold.engine).predict_given, unseen=fold.rows
        )
        for fold in tested[-MAX_PROBED_FOLDS:]
    ]


def _with_note(fit: Fit, note: str) -> Fit:
    return replace(fit, notes=[*fit.notes, note])


def _final_model(learner: Learner, plan: SplitPlan) -> Model:
    engine = _sound_fit(learner, plan.train, plan.seed)
    fit = describe(learner, engine, plan.train)
    if not fit.features:
        reasons = listing(f"{column} is {why}" for column, why in engine.encoding.left_out)
        raise InputError(f"No feature is usable in the training rows: {reasons}. Name others with --features.")
    return Model(engine=engine, fit=fit, schema=plan.train.source.frame.select(fit.features).schema)


def _cross_validate(name: str, asked: Learner, plan: SplitPlan, trial: Trial) -> list[FoldOutcome]:
    """Refit on each of the user's folds. `auto` chooses again in each, so that no test row has a say in it."""
    tested = []
    for place, fold in enumerate(plan.folds, 1):
        learner = trial.within(fold.train).settle(asked)
        trial.show(f"Fitting {name}, fold {place} of {len(plan.folds)}")
        engine = _sound_fit(learner, fold.train, plan.seed)
        predicted = engine.predict(fold.test)
        scores = _fold_scores(place, fold, fitted=engine.predict(fold.train), predicted=predicted)
        tested.append(
            FoldOutcome(learner=learner, rows=fold.test.rows, predicted=predicted, scores=scores, engine=engine)
        )
    return tested


def _sound_fit(learner: Learner, train: Cases, seed: int) -> Engine:
    engine = learner.fit(train, seed)
    inner = plain(engine)
    terms = len(inner.basis) if isinstance(inner, LeastSquares) and not inner.penalty else 0
    if terms > len(train):
        way_out = "a lower degree" if learner.degree > 1 else "--model ridge"
        raise InputError(
            f"{learner.name} has {terms:,} terms, which {count(len(train), 'training row')} cannot determine. "
            f"Use {way_out} or fewer --features."
        )
    return engine


def _fold_scores(place: int, fold: Partition, fitted: Floats, predicted: Floats) -> Fold:
    train, test = fold.train, fold.test
    rmse = test.rmse(predicted)
    return Fold(
        fold=place,
        n_train=len(train),
        n_test=len(test),
        train_rmse=train.rmse(fitted),
        rmse=rmse,
        mae=test.mean(np.abs(test.actual - predicted)),
        r2=1 - float(np.square(rmse / test.deviation)) if test.deviation else None,
    )


def _best(outcomes: dict[str, ModelOutcome], plan: SplitPlan, trial: Trial) -> tuple[str, list[str]]:
    """Name the model to judge, with a note on how it was chosen. A single split's test rows have no say."""
    first = next(iter(outcomes))
    measure = trial.loss.name if trial.loss else "RMSE"
    if len(outcomes) == 1:
        return first, []
    if plan.folds:
        tested = joined([fold.test for fold in plan.folds])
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


def _method(plan: SplitPlan, trial: Trial) -> list[str]:
    method = ["Encoding, filling in missing values and fitting use the training rows alone."]
    if plan.folds:
        method.append("Test scores pool each row's out-of-fold prediction. Training scores are of a fit to all rows.")
    if trial.folds:
        sample = "a seeded sample of " if len(trial.cases) < len(trial.train) else ""
        kind = {"random": "random fold", "group": "fold", "time": "expanding window"}[trial.scheme]
        folds = count(len(trial.folds), kind)
        if trial.scheme == "group":
            folds += " of whole groups"
        method.append(
            f"The complexity ladder and the learning curve use {folds} in {sample}{len(trial.cases):,} training rows."
        )
    return method


def _judged_roles(frame: pl.DataFrame, roles: Roles, plan: SplitPlan, outcomes: dict[str, ModelOutcome]) -> Roles:
    used = {name for outcome in outcomes.values() for name in outcome.fit.features}
    return replace(
        roles,
        predicted={name: f"{OWN}predicted_{place}" for place, name in enumerate(outcomes)},
        split=plan.kind != "none",
        features=tuple(name for name in frame.columns if name in used),
        baseline=FOLD_MEAN if plan.folds else None,
    )


def _table(frame: pl.DataFrame, roles: Roles, plan: SplitPlan, outcomes: dict[str, ModelOutcome]) -> pl.DataFrame:
    table = frame.with_columns(pl.Series(roles.predicted[name], own.judged) for name, own in outcomes.items())
    if not roles.split:
        return table
    table = table.with_columns(_split_column(frame.height, plan))
    if not plan.folds:
        return table
    overall_mean = plan.train.mean(plan.train.actual)
    fold_mean = np.full(frame.height, overall_mean)
    for fold in plan.folds:
        fold_mean[fold.test.rows] = fold.train.mean(fold.train.actual)
    in_last_fold = np.isin(np.arange(frame.height), plan.folds[-1].test.rows)
    table = table.with_columns(pl.Series(LAST_FOLD, in_last_fold), pl.Series(FOLD_MEAN, fold_mean))
    as_trained = table.with_columns(
        *(pl.Series(roles.predicted[name], own.final) for name, own in outcomes.items()),
        pl.lit("train").alias(SPLIT),
        pl.lit(overall_mean).alias(FOLD_MEAN),
    )
    return pl.concat([table, as_trained[plan.train.rows]])


def _split_column(rows: int, plan: SplitPlan) -> pl.Series:
    labels = [None, "train", "test"]
    codes = np.zeros(rows, dtype=np.uint32)
    if plan.test:
        codes[plan.train.rows] = labels.index("train")
        codes[plan.test.rows] = labels.index("test")
    for fold in plan.folds:
        codes[fold.test.rows] = labels.index("test")
    return pl.Series(SPLIT, labels).gather(codes)
