"""Explains the terms of statistics, wherever a text uses them."""

import re
from collections.abc import Iterable

from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import Element, Items, Text, TextTable

# These scores are named in everyday words.
PLAIN_SCORES = ("cost", "largest_miss", "bias")
# What to look for, and what it means.
TERMS = {
    **{
        rf"(?<!\w){re.escape(metric.in_sentence)}(?!\w)|^{re.escape(metric.label)}(?!\w)": (
            f"{metric.label} is {metric.meaning}."
        )
        for metric in METRICS.values()
        if metric.name not in PLAIN_SCORES
    },
    r"\b[Bb]ias\b": "Bias is how far the predictions are too high or too low on average.",
    r"squared error": "The squared error adds up the square of each miss, so large misses count most.",
    r"95% interval|\([-−$€£¥]*[\d.,]+%? to [-−$€£¥]*[\d.,]+%?\)": (
        "A 95% interval, as in brackets, is where the true figure very likely lies."
    ),
    r"\b[Tt]rain(ing)?\b": "Training rows are those that a model learned from, and test rows those that it never saw.",
    r"\b([Vv]alidation|[Ff]olds?)\b": "Validation fits on some rows, and tests on the others: a fold.",
    r"\b[Cc]utoff": "A cutoff is when a forecast was made.",
    r"\b[Hh]orizon": "A horizon is how many periods ahead a forecast was made.",
    r"\b[Qq]uantile": "A 90% quantile is a prediction that 90% of the actual values should not pass.",
    r"\bcorrelation\b": "A correlation runs from 0, for no link, to 1, for a perfect one.",
    r"\bunderfit\b": "Underfit means too simple for the data.",
    r"\boverfit\b": "Overfit means that it has learned chance details of its own rows.",
    r"\bboost(ed|ing)\b": "Boosted trees, or boosting, are a flexible model made of many small rules.",
    r"\bSpread\b": "Spread is how much the errors vary around their own average.",
}


def explained(texts: Iterable[str | None]) -> str | None:
    said = "\n".join(filter(None, texts))
    meanings = (meaning for term, meaning in TERMS.items() if re.search(term, said, re.MULTILINE))
    # A table of scores gives the meanings itself.
    given = set(said.splitlines()) - {""}
    return " ".join(each for each in meanings if each.partition(" is ")[2][:-1] not in given) or None


def with_terms(elements: list[Element]) -> list[Element]:
    meanings = explained(text for element in elements for text in _own_words(element))
    return [*elements, Text(meanings, quiet=True)] if meanings else elements


def _own_words(element: Element) -> list[str]:
    """A table's cells are mostly the user's. Its headings, any meanings and its first numbers are enough."""
    match element:
        case Text():
            return [element.text]
        case Items():
            return element.items
        case TextTable():
            numbers = [text for each in element.columns if each.numeric for text in each.cells[:2]]
            meanings = [text for each in element.columns if each.heading == "Meaning" for text in each.cells]
            return [*element.header, *numbers, *meanings]
    return []
