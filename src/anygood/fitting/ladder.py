"""Would a simpler model, a richer one, or more rows do better? Answered on the training rows alone."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from anygood.fitting.cases import Floats
from anygood.fitting.learners import MOST_DEGREE, Learner
from anygood.fitting.trial import FOLDS, Trial, Validation
from anygood.result import Fit, Rung
from anygood.words import number, percent

CHANCE = 0.005
MATERIAL_GAIN = 0.05
# Errors under this share of the target's deviation are rounding.
EXACT = 1e-9
LEAST_ROWS = 10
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
    ahead = [other for other, record in tried.items() if _beats(record, own, trial, len(tried))]
    # A polynomial that happens to suit the data is no sign that a forest is too complex or too simple.
    telling = [other for other in ahead if not (learner.costly and fit.flexible and other.degree > 1)]
    text = f"No simpler or richer model that was tried does clearly better than {name} inside the training rows."
    if ahead:
        best = min(telling or ahead, key=lambda other: tried[other].rmse)
        text = (
            f"Inside the training rows, {labels[best]} has a validation RMSE of {number(tried[best].rmse)} "
            f"against {number(own.rmse)} for {name}: {percent(1 - tried[best].rmse / own.rmse)} less."
        )
        if telling:
            fit = replace(fit, better_rung=labels[best], better_is_richer=_is_richer(tried[best], own))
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


def _is_richer(rung: Validation, own: Validation) -> bool:
    return rung.fitted_rmse < own.fitted_rmse


def _beats(rung: Validation, own: Validation, trial: Trial, tries: int) -> bool:
    if own.rmse <= EXACT * own.cases.deviation or rung.rmse >= (1 - MATERIAL_GAIN) * own.rmse:
        return False
    saved = own.error**2 - rung.error**2
    if _is_richer(rung, own):
        # Clark and West's term: were the model right, a richer one would lose by this much from noise alone.
        saved = saved + (own.predicted - rung.predicted) ** 2
    return _signed_rank(trial.block_sums(own.cases, saved)) > NormalDist().inv_cdf(1 - CHANCE / tries)


def _signed_rank(differences: Floats) -> float:
    """Give Wilcoxon's statistic in standard deviations. One wild prediction cannot swamp it, as it would a t test."""
    ranks = np.argsort(np.argsort(np.abs(differences))) + 1.0
    signed = np.sign(differences) * ranks
    return float(signed.sum()) / (math.sqrt((signed**2).sum()) or 1)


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
    if half.rmse <= EXACT * full.cases.deviation or not full.cases.deviation:
        return curve, "More rows would not help: the fit is already exact."
    saved = (half.error / half.rmse) ** 2 - (full.error / half.rmse) ** 2
    gain, margin = 1 - full.rmse / half.rmse, trial.standard_error(full.cases, saved)
    step = f"going from {curve[-2].rows:,} to {curve[-1].rows:,} rows took the validation RMSE "
    step += f"from {number(half.rmse)} to {number(full.rmse)}"
    blocks = trial.block_sums(full.cases, saved)
    if gain >= MATERIAL_GAIN / 2 and _signed_rank(blocks) > 2:
        if len(trial.cases) < len(trial.train) / 2:
            return (
                curve,
                f"The curve is still falling where it ends, short of the {len(trial.train):,} rows used: {step}.",
            )
        return curve, f"More rows would probably help: {step}."
    # The margin, a standard error of the squared error's share, is two of the RMSE's.
    if gain + margin < MATERIAL_GAIN and len(blocks) >= LEAST_ROWS:
        return curve, f"More rows of the same kind are unlikely to help much: {step}."
    return curve, f"It is unclear whether more rows would help: {step}, which could be chance."
