"""Moves the ends of an interval, or a model's quantiles, as far as other rows say, and scores that."""

from dataclasses import dataclass, replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.claims import Claim, End
from anygood.diagnosis.contest.holdout import Holdout
from anygood.diagnosis.contest.remedies import with_interval
from anygood.formatting import Unit, listing, number, percent
from anygood.measures.baselines import saving
from anygood.measures.quantiles import quantile
from anygood.metrics.pinball import Pinball
from anygood.result import Remedy

# An end is stretched from the prediction if it lies on its own side of it in this share of the rows, and else shifted.
ON_ITS_SIDE = 0.9
# Of more ends than this, the remedy tells the outermost two.
TOLD_ENDS = 3


@dataclass(frozen=True, eq=False)
class Lever:
    """One end, and how far each of its rows goes for a move of 1. It is 0 for a row that stays."""

    end: End
    step: Array
    stretches: bool

    @classmethod
    def of(cls, end: End, predicted: Array, rows: Array) -> "Lever":
        outwards = np.sign(end.level - 0.5)
        distance, rows = end.values - predicted, rows & np.isfinite(end.values)
        on_its_side = rows & (distance * outwards > 0)
        if rows.any() and on_its_side.sum() >= ON_ITS_SIDE * rows.sum():
            return cls(end, np.where(on_its_side, distance, 0.0), stretches=True)
        return cls(end, rows * 1.0, stretches=False)

    def move(self, actual: Array, weight: Array) -> float:
        """Give the move after which the claimed share of these rows lies beyond the end, as in conformal prediction."""
        if not (rows := (self.step != 0) & (weight > 0)).any():
            return 0.0
        level = max(self.end.level, 1 - self.end.level) if self.stretches else self.end.level
        return float(quantile((actual - self.end.values)[rows] / self.step[rows], weight[rows], level))

    def in_words(self, move: float, unit: Unit) -> str:
        if self.stretches:
            return f"{self.end.column} {number(1 + move, 2)} times as far from the prediction"
        return f"{self.end.column} {'up' if move > 0 else 'down'} by {unit(abs(move))}"


def widening(holdout: Holdout, claim: Claim, unit: Unit) -> Remedy | None:
    """The gain is a share of the pinball loss of the ends, which for an interval is that of its interval score."""
    sample, pairs = holdout.sample, holdout.pairs
    levers = [lever for end in claim.ends if (lever := Lever.of(end, pairs.predicted, claim.known)).step.any()]
    if not levers or not holdout.folds:
        return None
    scored = np.any([fold.score for fold in holdout.folds], axis=0) & claim.known
    moved = {lever.end: _moved(holdout, lever) for lever in levers}

    def losses(values: dict[End, Array]) -> Array:
        each = (Pinball(end.level)(pairs.predicting(values[end])) for end in values)
        return sample.by_block(sample.weight * scored * np.sum([np.nan_to_num(v, posinf=0) for v in each], axis=0))

    before, after = losses({end: end.values for end in moved}), losses(moved)
    gain = saving(sample.blocks_of(scored), Pinball(), before, after, sample.by_block(sample.weight * scored))
    missed = _missed_after(claim, moved, pairs.actual)
    if not scored.any() or (gain.value or 0) <= 0:
        return None
    rate = replace(claim, missed=missed, known=scored).observed(sample.weight)
    told = levers if len(levers) <= TOLD_ENDS else [levers[0], levers[-1]]
    moves = listing(lever.in_words(lever.move(pairs.actual, sample.weight), unit) for lever in told)
    others = "" if told == levers else ", and the others to match,"
    score = "the interval score" if claim.beyond is None else "the pinball loss"
    action = f"{'There, moving' if claim.segment else 'Moving'} {moves}{others}"
    outcome = f"brings that to {percent(rate)} on other rows, and cuts {score} by {with_interval(gain)}"
    where = f" where {claim.segment}" if claim.segment else ""
    gist = f"Try moving {moves}{others.removesuffix(',')}{where}. "
    there = f"{claim.side} {claim.beyond.column if claim.beyond else 'its range'}"
    gist += f"In a test, {percent(rate)} of the actual values then lay {there}, "
    gist += f"and not {percent(claim.observed(sample.weight))}."
    return Remedy(f"{action} {outcome}.", gain, gist)


def _moved(holdout: Holdout, lever: Lever) -> Array:
    actual, weight = holdout.pairs.actual, holdout.sample.weight
    change = holdout.held_out(lambda fold: (lever.move(actual, weight * fold.learn) * lever.step)[fold.score])
    values: Array = lever.end.values + change
    return values


def _missed_after(claim: Claim, moved: dict[End, Array], actual: Array) -> Array:
    ends = [claim.beyond] if claim.beyond else claim.ends
    low, high = (moved.get(end, end.values) for end in (ends[0], ends[-1]))
    missed: Array = ((actual < low) & (claim.side != "above")) | ((actual > high) & (claim.side != "below"))
    return missed
