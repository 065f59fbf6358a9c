"""A fitted model in words: what it is, its equation, and what became of awkward columns."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import MOST_LEVELS, UNSEEN, Encoding, Number
from anygood.fitting.estimators import Estimated, is_flexible, linear_weights
from anygood.fitting.learners import Engine, Learner
from anygood.fitting.least_squares import LeastSquares
from anygood.formatting import count, listing, number
from anygood.result import Fit
from anygood.roles import OWN, Roles

# Least squares with fewer rows than this for each term follows its training rows too closely to be judged on them.
RIGID_ROWS_PER_TERM = 5
MOST_WRITTEN_TERMS = 40
LEAST_DIGITS, MOST_DIGITS = 4, 15


def describe(learner: Learner, engine: Engine, train: Cases) -> Fit:
    encoding, target = engine.encoding, train.source.roles.actual
    unused = {column for column, _ in encoding.left_out}
    features = [name for name in learner.features if name not in unused]
    on = f"on {listing(features)}"
    if isinstance(engine, Estimated):
        what = "gradient-boosted trees" if learner.kind == "boosting" else learner.name
        fit = Fit(features, f"{what} {on}", is_flexible(engine.estimator))
        weights = linear_weights(engine.estimator)
        if weights is None:
            return fit
        names = ["intercept", *(part.name for part in encoding.numbers), *encoding.indicator_names]
        sizes = [max(-part.low, part.high) for part in encoding.numbers]
        collinear: tuple[int, ...] = ()
    else:
        what = f"polynomial of degree {learner.degree}" if learner.degree > 1 else "linear regression"
        what = f"ridge regression (penalty {number(engine.penalty, 2)})" if engine.penalty else what
        collinear, names = engine.collinear, engine.basis.names
        fit = Fit(features, f"{what} {on}", (len(names) - len(collinear)) * RIGID_ROWS_PER_TERM > len(train))
        weights = engine.basis.in_own_units(engine.weights)
        reach = np.array([max(-part.low, part.high) for part in encoding.numbers])
        sizes = [math.prod(reach[place] ** power for place, power in term) for term in engine.basis.terms[1:]]
    # Large terms that cancel need more digits, or the written equation would predict something else.
    bulk = float(np.abs(weights[1 : len(sizes) + 1]) @ np.array(sizes)) / (train.deviation or math.inf)
    digits = int(np.clip(np.log10(1 + np.nan_to_num(bulk)) + 3.5, LEAST_DIGITS, MOST_DIGITS))
    kept = [place for place in range(len(names)) if place not in collinear or weights[place]]
    fit = with_equation(fit, target, [names[place] for place in kept], weights[kept], digits)
    if learner.degree > 1:
        return fit
    sentences = _readings(encoding, weights[1:], target, train.source.frame)
    return replace(fit, readings=[sentences[place - 1] for place in kept[1:]])


def with_equation(fit: Fit, target: str, names: list[str], weights: Floats, digits: int) -> Fit:
    coefficients: dict[str, float] = {}
    for name, weight in zip(names, weights.tolist(), strict=True):
        while name in coefficients:
            name += "'"
        coefficients[name] = weight
    terms = [
        f"{'−' if weight < 0 else '+'} {number(abs(weight), digits)} × {name}"
        for name, weight in list(coefficients.items())[1:]
    ]
    if len(terms) > MOST_WRITTEN_TERMS:
        terms[MOST_WRITTEN_TERMS:] = [f"+ {count(len(terms) - MOST_WRITTEN_TERMS, 'more term')}"]
    equation = " ".join([target, "=", ("−" if weights[0] < 0 else "") + number(abs(weights[0]), digits), *terms])
    return replace(fit, coefficients=coefficients, equation=equation)


def _readings(encoding: Encoding, slopes: Floats, target: str, frame: pl.DataFrame) -> list[str]:
    changes = [_change(part, frame[part.column].dtype) for part in encoding.numbers]
    for category in encoding.categories:
        subject = f"the {category.part} of {category.column}" if category.part else category.column
        first, *others = category.levels
        changes += [(1.0, f"where {subject} is {level} than where it is {first}") for level in others]
    rest = ", with the other columns the same" if len(encoding.numbers) + len(encoding.categories) > 1 else ""
    return [
        f"Predicted {target} is {number(abs(slope * step))} {'lower' if slope < 0 else 'higher'} {change}{rest}."
        for (step, change), slope in zip(changes, slopes, strict=True)
    ]


def _change(part: Number, kind: pl.DataType) -> tuple[float, str]:
    """Choose a step that the column really takes: 1, or a smaller power of ten."""
    if kind == pl.Boolean:
        return 1.0, f"where {part.column} is true than where it is false"
    if kind.is_temporal():
        return 1.0, f"for each day later in {part.column}"
    step = 10.0 ** min(0, math.floor(math.log10(part.high - part.low)))
    return step, f"for each {number(step)} more in {part.column}"


def identifier_notes(frame: pl.DataFrame, roles: Roles) -> list[str]:
    """Name the columns that have no role and that the default features pass over."""
    known = {roles.actual, roles.weight, roles.cost_over, roles.cost_under, roles.cutoff, *roles.features}
    spare = [name for name in frame.columns if name not in known and not name.startswith(OWN)]
    # The user's split column is spare too, but it repeats itself.
    names = [name for name in spare if not roles.split or frame[name].drop_nulls().is_unique().all()]
    return [f"Left out as {'identifiers' if names[1:] else 'an identifier'}: {listing(names)}."] if names else []


def column_notes(engines: list[Engine], used: Cases) -> list[str]:
    """Say which columns were left out, filled in or held labels that training never saw."""
    left_out: dict[str, str] = {}
    filled: dict[str, int] = {}
    unseen: dict[str, int] = {}
    pooled: dict[str, None] = {}
    for engine in engines:
        left_out |= {name: f"{why} in the training rows" for name, why in engine.encoding.left_out}
        if isinstance(engine, LeastSquares) and engine.collinear:
            names = engine.basis.names
            left_out |= {names[place]: "determined by the other columns" for place in engine.collinear}
        if isinstance(engine, LeastSquares) or engine.fills:
            filled |= {part.column: int(np.isnan(used.numbers(part.column)).sum()) for part in engine.encoding.numbers}
        for category in engine.encoding.categories:
            unseen[category.name] = int((category.slots(used) == UNSEEN).sum())
            pooled |= {category.name: None} if category.pooled else {}
    notes = [
        f"Left out as {why}: {listing(name for name in left_out if left_out[name] == why)}."
        for why in dict.fromkeys(left_out.values())
    ]
    for counts, text in (
        (filled, "Missing values were filled with the training mean"),
        (unseen, "Labels that no training row has were predicted without their own effect"),
    ):
        if found := [f"{name} ({count(rows, 'row')})" for name, rows in counts.items() if rows]:
            notes.append(f"{text}: {listing(found, 4)}.")
    if pooled:
        notes.append(f"All but the {MOST_LEVELS - 1} commonest labels count as one in {listing(pooled)}.")
    return notes
