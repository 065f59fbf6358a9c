"""The simple rules of a series: what its earlier actual values would have predicted.

Each function adds a column of guesses to the judged cells, and gives the rules that those columns stand for.
"""

import polars as pl

from anygood.formatting import count, possessive
from anygood.reading.vocabulary import thing_of
from anygood.roles import OWN, Roles
from anygood.tally.actuals import Actuals
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import NEVER, TICK, Clock
from anygood.tally.first_pass import ACTUAL, WEIGHT
from anygood.tally.simple_rules import SimpleRule
from anygood.tally.timing import AHEAD, KNOWN, Timing

# A period's place in the longest season.
PHASE = OWN + "phase"
TOTAL = OWN + "weighted actual"

Guessed = tuple[pl.DataFrame, list[SimpleRule]]


def naive_rules(cells: pl.DataFrame, actuals: Actuals, timing: Timing) -> Guessed:
    """Repeat the latest known value, and that of a season ago."""
    clock, horizon, text = timing.clock, timing.horizon or 1, "repeating the last value"
    if timing.roles.backtest:
        text = "repeating the last known value"
    elif horizon > 1:
        text += f", {count(horizon, 'period')} back"
    rules = [_rule("last", text, naive=True)]
    cells = _with_latest(cells, actuals.frame, [KEY], pl.col(ACTUAL), rules[0])
    for length, words in clock.seasons:
        text = f"repeating {words}" + (", or the latest such value known" if horizon > length else "")
        rules.append(_rule("season" if length == clock.seasons[-1][0] else "short season", text, naive=True))
        whole_seasons = (pl.col(AHEAD) + length - 1) // length
        earlier = cells.select((pl.col(TICK) - whole_seasons * length * clock.step).fill_null(NEVER)).to_series()
        cells = cells.with_columns(
            pl.Series(str(rules[-1].guess), actuals.at(cells[KEY].to_numpy(), earlier.to_numpy()))
        )
    return cells, rules


def training_rules(cells: pl.DataFrame, trained: pl.DataFrame, timing: Timing) -> Guessed:
    """Use the training rows alone, as the model did."""
    clock, roles, pooled = timing.clock, timing.roles, timing.pooled
    mean, last, whose = pl.col(TOTAL) / pl.col(WEIGHT), pl.col(ACTUAL), _whose(roles)
    wanted = []
    if roles.group:
        wanted.append((_rule("series mean", f"{whose} past average"), [KEY], mean))
    if not pooled:
        wanted.append((_rule("last in training", f"{whose} last value before the test"), [KEY], last))
    if clock.seasons:
        place = clock.place_in_season
        wanted.append((_rule("season mean", f"{whose} past average for the {place}"), [KEY, PHASE], mean))
        if not pooled:
            text = f"{whose} last value for the {place} before the test"
            wanted.append((_rule("season in training", text), [KEY, PHASE], last))
    trained = trained.with_columns(phase(clock), (pl.col(ACTUAL) * pl.col(WEIGHT)).alias(TOTAL))
    for by in ([KEY], [KEY, PHASE]):
        if guesses := {str(rule.guess): value for rule, own, value in wanted if own == by}:
            sums = trained.group_by(by).agg(pl.col(TOTAL, WEIGHT).sum(), pl.col(ACTUAL).last())
            cells = cells.join(sums.select(*by, **guesses), on=by, how="left", maintain_order="left")
    return cells, [rule for rule, _, _ in wanted]


def running_mean_rules(cells: pl.DataFrame, actuals: pl.DataFrame, timing: Timing) -> Guessed:
    """Where no training rows mark what the model had, each series' earlier rows stand in for them."""
    clock, roles = timing.clock, timing.roles
    mean, whose = (pl.col(ACTUAL) * pl.col(WEIGHT)).cum_sum() / pl.col(WEIGHT).cum_sum(), _whose(roles)
    wanted = [(_rule("series mean", f"{whose} average so far"), [KEY])] if roles.group else []
    if clock.seasons:
        wanted.append((_rule("season mean", f"{whose} average so far for the {clock.place_in_season}"), [KEY, PHASE]))
    actuals = actuals.with_columns(phase(clock))
    for rule, by in wanted:
        cells = _with_latest(cells, actuals, by, mean.over(by), rule)
    return cells, [rule for rule, _ in wanted]


def phase(clock: Clock) -> pl.Expr:
    length = clock.seasons[-1][0] if clock.seasons else 1
    return (pl.col(TICK) // clock.step % length).alias(PHASE)


def _rule(name: str, text: str, naive: bool = False) -> SimpleRule:
    return SimpleRule(name, text, OWN + name, naive=naive)


def _whose(roles: Roles) -> str:
    if not roles.group:
        return "the"
    return f"each {possessive(thing_of(roles.group[0]) if len(roles.group) == 1 else 'series')} own"


def _with_latest(
    cells: pl.DataFrame, actuals: pl.DataFrame, by: list[str], value: pl.Expr, rule: SimpleRule
) -> pl.DataFrame:
    """Guess a value as it stood at the last known tick. Both tables are in order of time within each series."""
    guesses = actuals.select(*by, pl.col(TICK).alias(KNOWN), value.alias(str(rule.guess)))
    return cells.join_asof(guesses, on=KNOWN, by=by, check_sortedness=False)
