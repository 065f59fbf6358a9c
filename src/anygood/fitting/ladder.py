"""Would a simpler model, a richer one, or more rows do better? Answered on the training rows alone."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from anygood.fitting.learners import MOST_DEGREE, Learner
from anygood.fitting.trial import FOLDS, Trial, Validation
from anygood.formatting import listing, number, percent
from anygood.result import Fit, Rung

CHANCE, CURVE_CHANCE = 0.005, 0.025
MATERIAL_GAIN = 0.05
LEAST_ROWS, LEAST_BLOCKS = 10, 5
SHARES, COSTLY_SHARES, COSTLY_FOLDS = (0.125, 0.25, 0.5), (0.25, 0.5), 2
# Rows times squared terms, past which least squares gets the shorter learning curve too.
LARGE_FIT = 200_000_000
BASELINE = Learner("baseline")


def with_ladder(fit: Fit, name: str, asked: Learner, learner: Learner, trial: Trial) -> Fit:
    """Add the ladder and the learning curve of `learner`, which is what `asked` came to."""
    own = trial.validate(learner) if len(trial.cases) >= LEAST_ROWS else None
    if own is None:
        reason = trial.failures.get(learner, "the training rows are too few to validate on.")
        return replace(fit, notes=[*fit.notes, f"No complexity ladder or learning curve: {reason}"])
    others = [BASELINE, *(trial.contenders(asked) if asked.kind == "auto" else _neighbours(learner, trial))]
    tried = {other: record for other in others if other != learner and (record := trial.validate(other))}
    labels = {other: f"{other.name} (built in)" if other.name == name else other.name for other in tried}
    rungs = [_rung(labels[other], record, trial) for other, record in tried.items()] + [_rung(name, own, trial)]
    # The closer a model can follow its training rows, the more complex it is.
    rungs.sort(key=lambda rung: (rung.name != labels.get(BASELINE), -rung.train_rmse))
    richer = {other: record.fitted_rmse < own.fitted_rmse for other, record in tried.items()}
    # Too simple and too complex are two findings, and each shares its chance among its own rungs.
    chance = {other: CHANCE / list(richer.values()).count(richer[other]) for other in tried}
    ahead = [other for other in tried if _beats(tried[other], own, trial, chance[other], richer[other])]
    # A polynomial that happens to suit the data is no sign that a forest is too complex or too simple.
    telling = [other for other in ahead if not (learner.costly and fit.flexible and other.degree > 1)]
    text = f"Of the others tried inside the training rows ({listing(labels.values())}), none clearly beats {name}."
    if ahead:
        best = min(telling or ahead, key=lambda other: tried[other].rmse)
        text = (
            f"Inside the training rows, {labels[best]} has a validation RMSE of {number(tried[best].rmse)} "
            f"against {number(own.rmse)} for {name}: {percent(1 - tried[best].rmse / own.rmse)} less."
        )
        if telling:
            fit = replace(fit, better_rung=labels[best], better_is_richer=richer[best])
    short = learner.costly or len(trial.cases) * len(fit.coefficients or ()) ** 2 > LARGE_FIT
    curve, advice = _learning_curve(learner, trial, short)
    return replace(fit, ladder=rungs, ladder_text=text, learning_curve=curve, learning_text=advice)


def _neighbours(learner: Learner, trial: Trial) -> list[Learner]:
    """List the linear model, and each richer polynomial that the budget allows and that adds terms."""
    found = [Learner("poly", learner.features)]
    terms = trial.affords(found[0])
    if not terms:
        # Least squares with few rows for each term is no fair yardstick.
        return [Learner("ridge", learner.features)]
    for degree in sorted({2, min(learner.degree + 1, MOST_DEGREE)}):
        richer = Learner("poly", learner.features, degree)
        if not (more := trial.affords(richer)) and degree == 2:
            richer = replace(richer, kind="squares")
            more = trial.affords(richer)
        if more > terms:
            found.append(richer)
            terms = more
    return found


def _rung(name: str, record: Validation, trial: Trial) -> Rung:
    spread = trial.standard_error(record.cases, (record.error / (record.rmse or 1)) ** 2) * record.rmse / 2
    return Rung(name, round(np.mean(record.train_rows)), record.fitted_rmse, record.rmse, spread)


def _beats(rung: Validation, own: Validation, trial: Trial, chance: float, richer: bool = False) -> bool:
    """Test, on the same rows, whether `rung` has an error that is smaller both materially and beyond chance."""
    if own.exact or rung.rmse >= (1 - MATERIAL_GAIN) * own.rmse:
        return False
    cases, change = own.cases, (rung.predicted - own.predicted) / own.rmse
    # Each row saves change² + 2 × change × the rung's error, and given the predictions only the error is chance.
    # So a few wild predictions count as the evidence they are, where they would swamp a t test of the savings.
    noise = rung.error / own.rmse
    saved = change**2 + 2 * change * noise
    if richer:
        # Clark and West's test: were the model right, a richer one would lose change² from its own noise alone.
        noise, saved = own.error / own.rmse, saved + change**2
    blocks = trial.block_sums(cases, change * noise)
    if len(blocks) < LEAST_BLOCKS:
        return False
    # Blocks allow for dependence and unequal spread. The plain variance keeps a few lucky rows from deciding.
    variance = max(float((blocks**2).sum()), float(((cases.weight * change) ** 2).sum()) * cases.mean(noise**2))
    z = NormalDist().inv_cdf(1 - chance)
    t = z + (z**3 + z) / (4 * (len(blocks) - 1))
    return cases.mean(saved) * len(cases) > 2 * t * math.sqrt(variance)


def _learning_curve(learner: Learner, trial: Trial, short: bool) -> tuple[list[Rung], str | None]:
    shares, folds = (COSTLY_SHARES, COSTLY_FOLDS) if short else (SHARES, FOLDS)
    rows = min(len(fold.train) for fold in trial.folds[:folds])
    # With fewer than two rows for each term, least squares says more about interpolation than about learning.
    least = max(LEAST_ROWS, 2 * trial.affords(learner) if learner.kind == "poly" else 0)
    sizes = [share for share in shares if share * rows >= least] + [1.0]
    records = [record for share in sizes if (record := trial.validate(learner, share, folds))]
    curve = [_rung(f"{round(np.mean(record.train_rows)):,} rows", record, trial) for record in records]
    if len(curve) < 2 or curve[-2].rows == curve[-1].rows:
        return [], None
    half, full = records[-2:]
    if full.exact or half.exact:
        return curve, "More rows would not help: the fit is already exact."
    step = (
        f"going from {curve[-2].rows:,} to {curve[-1].rows:,} rows took the validation RMSE "
        f"from {number(half.rmse)} to {number(full.rmse)}"
    )
    if _beats(full, half, trial, CURVE_CHANCE):
        if len(trial.cases) < len(trial.train) / 2:
            return curve, f"The curve still falls where it ends, short of the {len(trial.train):,} rows used: {step}."
        return curve, f"More rows would probably help: {step}."
    saved = (half.error / half.rmse) ** 2 - (full.error / half.rmse) ** 2
    gain = 1 - full.rmse / half.rmse + trial.standard_error(full.cases, saved) / 2
    if gain < MATERIAL_GAIN and len(trial.block_sums(full.cases, saved)) >= LEAST_BLOCKS:
        return curve, f"More rows of the same kind are unlikely to help much: {step}."
    return curve, f"It is unclear whether more rows would help: {step}."
