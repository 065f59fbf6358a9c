"""Whether moving all the predictions would do better, on rows not used to choose the move."""

from dataclasses import dataclass
from typing import Literal

from anygood.arrays import Array
from anygood.formatting import Unit, count, number, percent
from anygood.measures.baselines import saving
from anygood.measures.sample import Sample
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.result import Fix

# Each half needs this many rows for its mean loss to be more than noise.
FEWEST_ROWS = 15
# A smaller saving is not worth a change.
WORTHWHILE = 0.02
# Unequal costs call for a move in theory too, so there a saving this large is worth telling before it is sure.
SIZEABLE = 0.05


@dataclass(frozen=True)
class Move:
    factor: float = 1.0
    shift: float = 0.0

    @property
    def kind(self) -> Literal["shift", "scale"]:
        return "shift" if self.factor == 1 else "scale"

    @property
    def amount(self) -> float:
        return self.shift if self.factor == 1 else self.factor

    def change(self, predicted: Array) -> Array:
        return predicted * (self.factor - 1) + self.shift

    def losses(self, loss: Loss, pairs: Pairs, weight: Array) -> Array:
        weighted: Array = weight * loss(loss.moved(pairs, self.change(pairs.predicted)))
        return weighted

    def describe(self, unit: Unit) -> str:
        if self.factor >= 2:
            return f"Multiplying the predictions by {number(self.factor)}"
        size = percent(abs(self.factor - 1)) if self.factor != 1 else unit(abs(self.shift))
        return f"{'Raising' if self.factor > 1 or self.shift > 0 else 'Lowering'} the predictions by {size}"


def proven_fix(sample: Sample, model: str, unit: Unit) -> Fix | None:
    """Choose a shift or a scale on half of the rows, and give it only if it saves on the other half."""
    plan, first = sample.plan, sample.first_half
    if min(first.sum(), (~first).sum()) < FEWEST_ROWS:
        return None
    loss, early, late = plan.objective, sample.where(first), sample.where(~first)
    move = best_move(loss, early.pairs(model), early.weight)
    before, after = (each.losses(loss, late.pairs(model), late.weight) for each in (Move(), move))
    saved = saving(late.blocks, loss, late.by_block(before), late.by_block(after), late.by_block(late.weight))
    if saved.value is None or saved.low is None or saved.high is None or saved.value < WORTHWHILE:
        return None
    if saved.low <= 0 and not (plan.loss == plan.cost and saved.value >= SIZEABLE):
        return None
    text = (
        f"{move.describe(unit)} would have cut {'the cost' if plan.cost else loss.metric.in_sentence} by "
        f"{percent(saved.value)} ({percent(saved.low)} to {percent(saved.high)}) "
        f"on {count(late.total_rows, 'row' if sample.ticks is None else 'later row')} not used to choose it."
    )
    if saved.low <= 0:
        text += " That could be chance."
    counted = late.weight @ loss.covers(late.pairs(model))
    return Fix(
        kind=move.kind,
        amount=move.amount,
        metric=loss.name,
        before=float(loss.from_mean(before.sum() / counted)),
        after=float(loss.from_mean(after.sum() / counted)),
        saving=saved,
        chosen_on=early.total_rows,
        proven_on=late.total_rows,
        text=text,
    )


def best_move(loss: Loss, pairs: Pairs, weight: Array) -> Move:
    shift = Move(shift=loss.best_move(pairs, weight, 1.0 * (weight > 0)))
    scale = Move(factor=1 + loss.best_move(pairs, weight, pairs.predicted * (weight > 0)))
    if scale.factor > 0 and scale.losses(loss, pairs, weight).sum() < shift.losses(loss, pairs, weight).sum():
        return scale
    return shift
