"""Ranges, as the summary tells them."""

from collections.abc import Iterator

import numpy as np

from anygood.formatting import Unit, capitalised, cell, near, percent
from anygood.result import Margin, Range

# A margin is not given if it held under this share of what it claims on later rows.
UNRELIABLE = 0.75
# One distance from the prediction speaks for all ranges if their ends stray from it by under this share of a width.
STRAY = 0.25
# The middling range is told too if it is wider than both others, or narrower, by this factor.
STANDS_OUT = 1.2
# Of more ranges than this, only the first slice's and that of the other rows are told.
MOST_TOLD = 2
# Enough to repeat a prediction that the user typed, without the noise in a float's last digits.
TYPED_DIGITS = 12


def in_general(margin: Margin, unit: Unit) -> Iterator[str]:
    if not margin.typical:
        return
    level, later = margin.typical[0].level, margin.later_coverage
    held = None if later is None else f"made from the earlier rows held {percent(later)} of the later ones."
    if later is not None and later < UNRELIABLE * level:
        yield f"No margin of error can be relied on: ranges {held}"
        return
    sentences, parts = [], margin.segments or [margin]
    untold = len(parts) - 2 if len(parts) > MOST_TOLD else 0
    for place, part in enumerate([parts[0], parts[-1]] if untold else parts):
        claim = f"{_share(level, part.at_least)}{'' if place else ' actual values'} {_typical(part, margin, unit)}."
        # A row in two segments goes with the first.
        otherwise = "otherwise, " if place and part.where else ""
        sentences.append(capitalised(f"{otherwise}{part.label}, {claim}" if part.label else claim))
    if untold:
        spots = "One more weak spot has" if untold == 1 else f"{untold} more weak spots each have"
        sentences.insert(1, f"{spots} a range of its own.")
    yield " ".join([*sentences, f"Ranges {held}"] if held else sentences)


def at_prediction(asked: Range, margin: Margin, unit: Unit) -> str:
    parts = asked.segments or [asked]
    at_least = all(each.at_least for each in margin.segments or [margin])
    spans = [f"{_span(each, unit)} {each.label}" if each.label else _span(each, unit) for each in parts]
    text = f"For a prediction of {unit(asked.at, TYPED_DIGITS)}, {_share(asked.level, at_least)} actual values "
    text += f"{_verb(parts)} {_in_turn(spans)}."
    if asked.mape_in_units is not None:
        text += f" MAPE there is about {unit(asked.mape_in_units)}."
    if asked.extrapolated:
        return text + " No judged prediction was that far out, so this is a guess."
    if untested := [each.label for each in asked.segments if each.label and each.extrapolated]:
        text += f" No judged prediction was that far out {' or '.join(untested)}, so there it is a guess."
    return text


def _share(level: float, at_least: bool) -> str:
    return f"{'at least ' if at_least else ''}{round(10 * level)} in 10"


def _typical(part: Margin, whole: Margin, unit: Unit) -> str:
    """Give one distance from the prediction where that is true of all typical ranges, and else the ranges."""
    low, middle, high = part.typical
    at_a_limit = any(each.low == whole.floor or each.high == whole.cap for each in part.typical)
    if not (part.widens or at_a_limit) and _moves_with_prediction(part.typical):
        return _distances(middle, unit) + _limits(whole, unit)

    def at(each: Range) -> str:
        return unit.brief.attach(near(each.at, high.at - low.at))

    if len({(each.low, each.high) for each in part.typical}) == 1:
        when = f"when it predicts {at(low)}" if low.at == high.at else f"whether it predicts {at(low)} or {at(high)}"
        return f"{_verb([middle])} {_span(middle, unit)}, {when}"
    told = [low, middle, high] if _middle_stands_out(part.typical) else [low, high]
    spans = [f"{_span(each, unit if each is low else unit.brief)} when it predicts {at(each)}" for each in told]
    return f"{_verb(told)} {_in_turn(spans)}"


def _moves_with_prediction(typical: list[Range]) -> bool:
    distances = np.array([(each.low - each.at, each.high - each.at) for each in typical])
    below, above = distances[1]
    return bool(np.allclose(distances, distances[1], atol=STRAY * (above - below)))


def _limits(whole: Margin, unit: Unit) -> str:
    """A distance from the prediction stops at a limit. That goes without saying for a floor at zero."""
    ends = [f"below {unit.brief.attach(cell(whole.floor))}"] if whole.floor else []
    if whole.cap is not None:
        ends.append(f"above {unit.brief.attach(cell(whole.cap))}")
    return f", and never {' or '.join(ends)}" if ends else ""


def _middle_stands_out(typical: list[Range]) -> bool:
    low, middle, high = (each.high - each.low for each in typical)
    return middle > STANDS_OUT * max(low, high) or STANDS_OUT * middle < min(low, high)


def _distances(each: Range, unit: Unit) -> str:
    below, above = each.low - each.at, each.high - each.at
    if below == above == 0:
        return "equal the prediction"
    if below <= 0 <= above:
        return f"fall between {unit(-below, 2)} below and {unit(above, 2)} above the prediction"
    nearer, further = (unit(distance, 2) for distance in sorted((abs(below), abs(above))))
    side = "above" if below > 0 else "below"
    if nearer == further:
        return f"are about {nearer} {side} the prediction"
    return f"fall between {nearer} and {further} {side} the prediction"


def _verb(ranges: list[Range]) -> str:
    return "are" if any(each.low == each.high for each in ranges) else "fall"


def _span(each: Range, unit: Unit) -> str:
    low, high = (near(end, each.high - each.low) for end in (each.low, each.high))
    return unit.attach(low) if low == high else f"between {unit.brief.attach(low)} and {unit.attach(high)}"


def _in_turn(phrases: list[str]) -> str:
    """Join phrases that hold an "and" of their own."""
    return ", ".join([*phrases[:-1], f"and {phrases[-1]}"]) if len(phrases) > 1 else phrases[0]
