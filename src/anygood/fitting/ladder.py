"""Would a simpler model, a richer one, or more rows do better? Answered on the training rows alone."""

import math
from dataclasses import dataclass, replace

import numpy as np

from anygood.fitting.encoding import learn_encoding
from anygood.fitting.features import MAX_DEGREE, FeatureSet
from anygood.fitting.learners import Learner
from anygood.fitting.time_use import TimeUse
from anygood.fitting.trial import FOLDS, Trial, Validation
from anygood.formatting import listing, number, percent
from anygood.measures.distributions import t_limit
from anygood.result import Fit, Rung

# The false-alarm rate of the richer rungs together, and of the simpler ones. It is low, as either leads to a finding.
LADDER_CHANCE = 0.005
# The learning curve only advises, so one side of a 95% interval will do.
CURVE_CHANCE = 0.025
# A smaller cut in RMSE is not worth another model, or more rows.
MATERIAL_GAIN = 0.05
# With fewer rows, each fold tests only one.
MIN_ROWS = 10
# Fewer blocks give no variance to test against.
MIN_BLOCKS = 5
# With fewer rows than this for each term, least squares says more about interpolation than about learning.
MIN_CURVE_ROWS_PER_TERM = 2
# The learning curve doubles the training rows from each point to the next.
SHARES = (0.125, 0.25, 0.5)
# Where fits are slow, it has one point less.
SHORT_SHARES = (0.25, 0.5)
# It then also takes fewer folds.
SHORT_FOLDS = 2
# Rows times squared terms, past which least squares gets the shorter learning curve too.
LARGE_FIT = 200_000_000
# From fewer rows, trees seldom learn anything that a line has not.
MIN_TREE_ROWS = 100
# More would make a command too long to follow.
MAX_INTERACTIONS = 30
BASELINE = Learner("baseline")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rival:
    """Another rung of the ladder, with its record on the same folds."""

    learner: Learner
    label: str
    record: Validation
    # The closer a model can follow its training rows, the more complex it is.
    richer: bool


def with_ladder(fit: Fit, name: str, asked: Learner, learner: Learner, trial: Trial) -> tuple[Fit, Learner | None]:
    """Add the ladder and the learning curve of `learner`, which is what `asked` came to. Give any better rung too."""
    own = trial.validate(learner) if len(trial.cases) >= MIN_ROWS else None
    if own is None:
        reason = trial.failures.get(learner, "the training rows are too few to validate on.")
        return replace(fit, notes=[*fit.notes, f"No complexity ladder or learning curve: {reason}"]), None
    others = [BASELINE, *(trial.contenders(asked) if asked.kind == "auto" else _neighbours(learner, trial))]
    rivals = _rivals([other for other in others if other != learner], name, own, trial)
    ahead = _clearly_ahead(rivals, own, trial)
    # A polynomial that happens to suit the data is no sign that a forest is too complex or too simple.
    telling = [rival for rival in ahead if not (learner.costly and fit.flexible and rival.learner.is_curved)]
    best = min(telling or ahead, key=lambda rival: rival.record.rmse, default=None)
    if best and telling:
        fit = replace(fit, better_rung=best.label, better_is_richer=best.richer)
    short = learner.costly or len(trial.cases) * len(fit.coefficients or ()) ** 2 > LARGE_FIT
    curve, advice = _learning_curve(learner, trial, short)
    fit = replace(
        fit,
        ladder=_simplest_first(rivals, name, own, trial),
        ladder_text=_ladder_text(rivals, best, name, own),
        learning_curve=curve,
        learning_text=advice,
    )
    return fit, best.learner if best and telling else None


def _rivals(others: list[Learner], name: str, own: Validation, trial: Trial) -> list[Rival]:
    rivals = []
    for other in others:
        if record := trial.validate(other):
            label = f"{other.name} (built in)" if other.name == name else other.name
            rivals.append(Rival(learner=other, label=label, record=record, richer=record.fitted_rmse < own.fitted_rmse))
    return rivals


def _clearly_ahead(rivals: list[Rival], own: Validation, trial: Trial) -> list[Rival]:
    """Too simple and too complex are two findings. Each shares its chance among its rungs, by Bonferroni's bound."""
    ahead = []
    for rival in rivals:
        on_same_side = sum(other.richer == rival.richer for other in rivals)
        if _beats(rival.record, own, trial, LADDER_CHANCE / on_same_side, richer=rival.richer):
            ahead.append(rival)
    return ahead


def _simplest_first(rivals: list[Rival], name: str, own: Validation, trial: Trial) -> list[Rung]:
    baseline = [_rung(rival.label, rival.record, trial) for rival in rivals if rival.learner == BASELINE]
    models = [_rung(rival.label, rival.record, trial) for rival in rivals if rival.learner != BASELINE]
    return baseline + sorted([*models, _rung(name, own, trial)], key=lambda rung: -rung.train_rmse)


def _ladder_text(rivals: list[Rival], best: Rival | None, name: str, own: Validation) -> str:
    if best is None:
        labels = listing(rival.label for rival in rivals)
        return (
            f"Inside the training rows, {labels} did not clearly beat {name}. "
            "That leaves other terms and models open, which the challenger and the findings try."
        )
    return (
        f"Inside the training rows, {best.label} has a validation RMSE of {number(best.record.rmse)} "
        f"against {number(own.rmse)} for {name}: {percent(1 - best.record.rmse / own.rmse)} less."
    )


def _neighbours(learner: Learner, trial: Trial) -> list[Learner]:
    """List the least-squares rungs that the budget allows, and boosting."""
    found = _polynomials(learner, trial)
    if found[0].kind == "poly" and (crossed := _with_interactions(found[0], trial)):
        found.append(crossed)
    if learner.kind != "boosting" and len(trial.cases) >= MIN_TREE_ROWS:
        found.append(
            replace(learner.as_kind("quick trees"), time_use=TimeUse.TREND if trial.scheme == "time" else None)
        )
    return found


def _with_interactions(linear: Learner, trial: Trial) -> Learner | None:
    """Give each number a slope for each label of a category. Those with fewest labels come first."""
    encoding = learn_encoding(trial.cases, linear.features)
    categories = sorted((each for each in encoding.categories if not each.part), key=lambda each: len(each.levels))
    found, pairs = None, list(linear.products)
    for category in categories:
        pairs += [(number.column, category.column) for number in encoding.numbers]
        crossed = replace(linear, kind="crossed", products=FeatureSet(linear.features).adding(pairs).products)
        if len(pairs) > MAX_INTERACTIONS or not trial.affords(crossed):
            break
        found = crossed
    return found if found and found.products != linear.products else None


def _polynomials(learner: Learner, trial: Trial) -> list[Learner]:
    """List the linear model, and each richer polynomial that adds terms."""
    found = [learner.as_kind("poly")]
    terms = trial.affords(found[0])
    if not terms:
        # Least squares with few rows for each term is no fair yardstick.
        return [learner.as_kind("ridge")]
    for degree in sorted({2, min(learner.degree + 1, MAX_DEGREE)}):
        richer = learner.as_kind("poly", degree)
        if not (more := trial.affords(richer)) and degree == 2:
            richer = replace(richer, kind="squares")
            more = trial.affords(richer)
        if more > terms:
            found.append(richer)
            terms = more
    return found


def _rung(name: str, record: Validation, trial: Trial) -> Rung:
    # By the delta method, an RMSE has half the relative error of its square.
    relative_error = trial.standard_error(record.cases, (record.error / (record.rmse or 1)) ** 2) / 2
    return Rung(
        name=name,
        rows=round(np.mean(record.train_rows)),
        train_rmse=record.fitted_rmse,
        validation_rmse=record.rmse,
        validation_se=relative_error * record.rmse,
    )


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
        # Clark and West (2007): were the model right, a richer one would lose change² from its own noise alone.
        noise, saved = own.error / own.rmse, saved + change**2
    blocks = trial.block_sums(cases, change * noise)
    if len(blocks) < MIN_BLOCKS:
        return False
    # Blocks allow for dependence and unequal spread. The plain variance keeps a few lucky rows from deciding.
    variance = max(float((blocks**2).sum()), float(((cases.weight * change) ** 2).sum()) * cases.mean(noise**2))
    # The test is one-sided, and `t_limit` counts both tails.
    limit = t_limit(2 * chance, len(blocks) - 1)
    standard_error = 2 * math.sqrt(variance) / len(cases)
    return cases.mean(saved) > limit * standard_error


def _learning_curve(learner: Learner, trial: Trial, short: bool) -> tuple[list[Rung], str | None]:
    shares, folds = (SHORT_SHARES, SHORT_FOLDS) if short else (SHARES, FOLDS)
    rows = min(len(fold.train) for fold in trial.folds[:folds])
    terms = trial.affords(learner) if learner.kind == "poly" else 0
    min_rows = max(MIN_ROWS, MIN_CURVE_ROWS_PER_TERM * terms)
    sizes = [share for share in shares if share * rows >= min_rows] + [1.0]
    records = [record for share in sizes if (record := trial.validate(learner, share, folds))]
    curve = [_rung(f"{round(np.mean(record.train_rows)):,} rows", record, trial) for record in records]
    if len(curve) < 2 or curve[-2].rows == curve[-1].rows:
        return [], None
    half, full = records[-2:]
    if full.exact or half.exact:
        return curve, "More rows would not help: the fit is already exact."
    return curve, (
        f"{_outlook(half, full, trial)}: going from {curve[-2].rows:,} to {curve[-1].rows:,} rows took the "
        f"validation RMSE from {number(half.rmse)} to {number(full.rmse)}."
    )


def _outlook(half: Validation, full: Validation, trial: Trial) -> str:
    """Say what the last doubling of the rows promises for the next."""
    if _beats(full, half, trial, CURVE_CHANCE):
        # The model itself has then had the next doubling, which the sample cannot show.
        if 2 * len(trial.cases) < len(trial.train):
            return f"The curve still falls where it ends, short of the {len(trial.train):,} rows used"
        return "More rows would probably help"
    saved = (half.error / half.rmse) ** 2 - (full.error / half.rmse) ** 2
    # The gain, and one standard error more.
    hopeful_gain = 1 - full.rmse / half.rmse + trial.standard_error(full.cases, saved) / 2
    if hopeful_gain < MATERIAL_GAIN and len(trial.block_sums(full.cases, saved)) >= MIN_BLOCKS:
        return "More rows of the same kind are unlikely to help this model much"
    return "It is unclear whether more rows would help"
