"""Guesses that need no model, and the terms that set a model against them."""

from dataclasses import dataclass

from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.sums import WEIGHT, N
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
            return ContestTerms(N, WEIGHT, OfGuess(loss, self.guess), loss)
        known = HasValue(self.guess)
        return ContestTerms(Count(known), known, OfGuess(loss, self.guess), Where(known, loss))


def mean_rule(guess: float | str, trained: bool) -> SimpleRule:
    return SimpleRule("mean", "always predicting the training mean" if trained else "always predicting the mean", guess)
