"""Guesses that need no model, and the terms that set a model against them."""

from dataclasses import dataclass

from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.sums import N
from anygood.metrics.terms import Count, HasValue, Term, Where


@dataclass(frozen=True)
class ContestTerms:
    """The keys of the sums over the rows that a rule has a guess for."""

    n: Term | str
    weight: Term | str
    rule_loss: Term
    model_loss: Term


@dataclass(frozen=True)
class SimpleRule:
    name: str
    text: str
    # One number for every row, or the column that holds each row's guess.
    guess: float | str
    # Whether it repeats earlier actual values, which the model may not have known.
    naive: bool = False

    def contest(self, loss: Loss) -> ContestTerms:
        if not isinstance(self.guess, str):
            return ContestTerms(N, loss.counted, OfGuess(loss, self.guess), loss)
        known = HasValue(self.guess)
        weight = known if isinstance(loss.counted, str) else Where(known, loss.counted)
        return ContestTerms(Count(known), weight, OfGuess(loss, self.guess), Where(known, loss))


def current_rule(column: str) -> SimpleRule:
    return SimpleRule("current", f"what is in use ({column})", column)


def mean_rule(guess: float | str) -> SimpleRule:
    return SimpleRule("mean", "always guessing the average", guess)
