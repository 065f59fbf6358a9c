"""A fitted model in words: what it is, its equation, and what became of awkward columns."""

import math
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import MAX_LEVELS, UNSEEN
from anygood.fitting.estimators import Estimated, is_flexible, linear_weights
from anygood.fitting.features import written
from anygood.fitting.learners import Engine, Learner
from anygood.fitting.least_squares import LeastSquares
from anygood.fitting.logarithm import Logged, PlainEngine, plain
from anygood.fitting.readings import Lines, readings
from anygood.fitting.transforms import sources_of
from anygood.fitting.uncertainty import half_widths
from anygood.formatting import count, listing, number
from anygood.result import Estimate, Fit
from anygood.roles import OWN, Roles

# Least squares with fewer rows than this for each term follows its training rows too closely to be judged on them.
RIGID_ROWS_PER_TERM = 5
# Nobody reads a longer equation. The coefficients still hold every term.
MAX_WRITTEN_TERMS = 40
# The written equation should predict to about this many digits of the target's deviation.
PREDICTION_DIGITS = 3.5
# Enough to read a coefficient by.
MIN_DIGITS = 4
# Floating point holds no more.
MAX_DIGITS = 15
# A note names this many columns, and counts the others.
MAX_NOTED_COLUMNS = 4


@dataclass(frozen=True, kw_only=True)
class LinearForm:
    """A model as a sum of terms in the columns' own units. The first is the intercept."""

    names: list[str]
    weights: Floats
    # For each term after the intercept: the largest size of its numbers in the training rows, or 0 if it has none.
    extents: list[float]
    first_indicator: int
    collinear: tuple[int, ...] = ()

    @property
    def in_range(self) -> bool:
        """The square of a column near 1e-200 or 1e200 needs a coefficient that floating point does not have."""
        return bool(np.isfinite(self.weights).all() and np.isfinite(self.extents).all())


def describe(learner: Learner, fitted: Engine, train: Cases) -> Fit:
    engine, target = plain(fitted), train.source.roles.actual
    unused = {column for column, _ in engine.encoding.left_out}
    features = [name for name in learner.features if name not in unused]
    products = [written(term) for term in learner.products if unused.isdisjoint(term)]
    what = _what(learner, engine) + (f" of log({target})" if learner.log else "")
    description = f"{what} on {listing(features)}" + (f", with {listing(products)}" if products else "")
    fit = Fit(
        features=sources_of(features, train.source.frame.columns),
        description=description,
        flexible=_flexible(engine, train),
    )
    if (form := _linear_form(engine)) is None:
        return fit
    if not form.in_range:
        return replace(fit, notes=["No equation: a coefficient is too large or small to write. Rescale the columns."])
    kept = [place for place, weight in enumerate(form.weights) if place not in form.collinear or weight]
    exponential, train = isinstance(fitted, Logged), replace(train, logged=learner.log)
    digits = _digits(form, 1.0 if learner.kind == "poisson" else train.deviation)
    fit = with_equation(fit, target, [form.names[place] for place in kept], form.weights[kept], digits)
    if isinstance(fitted, Logged):
        fit = _as_exponential(fit, target, fitted.factor, digits)
    widths = half_widths(engine, train, learner.kind == "poisson") if isinstance(engine, LeastSquares) else None
    if widths is not None and np.isfinite(widths).all():
        ends = zip(form.weights[kept].tolist(), widths[kept].tolist(), fit.coefficients or {}, strict=True)
        fit = replace(fit, intervals={name: Estimate(at, at - width, at + width) for at, width, name in ends})
    else:
        widths = None
    if learner.degree > 1:
        return fit
    lines = Lines(form.weights, widths, form.first_indicator, kept, exponential)
    read = readings(engine.encoding, lines, train, skipped={name for term in learner.products for name in term})
    return replace(fit, readings=[text for _, text in read], read_columns=tuple(column for column, _ in read))


def _as_exponential(fit: Fit, target: str, factor: float, digits: int) -> Fit:
    terms = (fit.equation or "").removeprefix(f"{target} = ")
    smearing = "" if factor == 1 else f"{number(factor, digits)} × "
    return replace(fit, equation=f"{target} = {smearing}exp({terms})")


def _what(learner: Learner, engine: PlainEngine) -> str:
    if isinstance(engine, Estimated):
        return "gradient-boosted trees" if learner.kind == "boosting" else learner.name
    if learner.kind == "poisson":
        return "Poisson regression"
    if engine.penalty:
        return f"ridge regression (penalty {number(engine.penalty, 2)})"
    return f"polynomial of degree {learner.degree}" if learner.degree > 1 else "linear regression"


def _flexible(engine: PlainEngine, train: Cases) -> bool:
    if isinstance(engine, Estimated):
        return is_flexible(engine.estimator)
    return (len(engine.basis) - len(engine.collinear)) * RIGID_ROWS_PER_TERM > len(train)


def _linear_form(engine: PlainEngine) -> LinearForm | None:
    encoding = engine.encoding
    extents = np.array([max(-part.low, part.high) for part in encoding.numbers])
    if isinstance(engine, LeastSquares):
        return LinearForm(
            names=engine.basis.names,
            weights=engine.basis.in_own_units(engine.weights),
            extents=[
                math.prod(extents[place] ** power for place, power in term) if term else 0.0
                for term in engine.basis.monomials[1:]
            ],
            first_indicator=len(engine.basis.terms),
            collinear=engine.collinear,
        )
    if (weights := linear_weights(engine.estimator)) is None:
        return None
    names = ["intercept", *(part.name for part in encoding.numbers), *encoding.indicator_names]
    sizes = [*extents.tolist(), *(0.0 for _ in encoding.indicator_names)]
    return LinearForm(names=names, weights=weights, extents=sizes, first_indicator=1 + len(extents))


def _digits(form: LinearForm, deviation: float) -> int:
    """Large terms that cancel need more digits, or the written equation would predict something else."""
    slopes = form.weights[1 : len(form.extents) + 1]
    in_deviations = float(np.abs(slopes) @ np.array(form.extents)) / (deviation or math.inf)
    cancelled = np.log10(1 + np.nan_to_num(in_deviations))
    return int(np.clip(cancelled + PREDICTION_DIGITS, MIN_DIGITS, MAX_DIGITS))


def with_equation(fit: Fit, target: str, names: list[str], weights: Floats, digits: int) -> Fit:
    coefficients: dict[str, float] = {}
    for name, weight in zip(names, weights.tolist(), strict=True):
        # A column may be named like another's power or level.
        while name in coefficients:
            name += "'"
        coefficients[name] = weight
    terms = [
        f"{'−' if weight < 0 else '+'} {number(abs(weight), digits)} × {name}"
        for name, weight in list(coefficients.items())[1:]
    ]
    if len(terms) > MAX_WRITTEN_TERMS:
        terms[MAX_WRITTEN_TERMS:] = [f"+ {count(len(terms) - MAX_WRITTEN_TERMS, 'more term')}"]
    intercept = ("−" if weights[0] < 0 else "") + number(abs(weights[0]), digits)
    return replace(fit, coefficients=coefficients, equation=" ".join([target, "=", intercept, *terms]))


def identifier_notes(frame: pl.DataFrame, roles: Roles) -> list[str]:
    """Name the columns that have no role and that the default features pass over."""
    known = {roles.actual, roles.weight, roles.cost_over, roles.cost_under, roles.current, *roles.features}
    spare = [name for name in frame.columns if name not in known and not name.startswith(OWN)]
    # The user's split column is spare too, but it repeats itself.
    names = [name for name in spare if not roles.split or frame[name].drop_nulls().is_unique().all()]
    if not names:
        return []
    return [f"Left out as {'identifiers' if len(names) > 1 else 'an identifier'}: {listing(names)}."]


def column_notes(engines: list[PlainEngine], used: Cases) -> list[str]:
    """Say which columns were left out, filled in or held labels that training never saw."""
    filling = [engine for engine in engines if isinstance(engine, LeastSquares) or engine.fills]
    numbers = [part for engine in filling for part in engine.encoding.numbers]
    categories = [category for engine in engines for category in engine.encoding.categories]
    filled = {part.column: int(np.isnan(used.numbers(part.column)).sum()) for part in numbers}
    unseen = {category.name: int((category.slots(used) == UNSEEN).sum()) for category in categories}
    notes = [
        *_left_out_notes(engines),
        *_count_notes("Missing values were filled with the training mean", filled),
        *_count_notes("Labels that no training row has were predicted without their own effect", unseen),
    ]
    if pooled := dict.fromkeys(category.name for category in categories if category.pooled):
        notes.append(f"All but the {MAX_LEVELS - 1} commonest labels count as one in {listing(pooled)}.")
    return notes


def _left_out_notes(engines: list[PlainEngine]) -> list[str]:
    reasons: dict[str, str] = {}
    for engine in engines:
        reasons |= {name: f"{why} in the training rows" for name, why in engine.encoding.left_out}
        if isinstance(engine, LeastSquares) and engine.collinear:
            names = engine.basis.names
            reasons |= {names[place]: "determined by the other columns" for place in engine.collinear}
    return [
        f"Left out as {why}: {listing(name for name in reasons if reasons[name] == why)}."
        for why in dict.fromkeys(reasons.values())
    ]


def _count_notes(text: str, rows_by_column: dict[str, int]) -> list[str]:
    found = [f"{name} ({count(rows, 'row')})" for name, rows in rows_by_column.items() if rows]
    return [f"{text}: {listing(found, MAX_NOTED_COLUMNS)}."] if found else []
