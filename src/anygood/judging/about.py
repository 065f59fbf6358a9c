"""Says what was judged, what was left out, and by which method."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from anygood.diagnosis.patterns.search_space import SearchSpace
from anygood.formatting import cell, count, listing, moment, possessive, with_article
from anygood.judging.personal import notes_without
from anygood.judging.shown import asked_for
from anygood.options import Options
from anygood.reading.tables.lines import SheetLines
from anygood.reading.vocabulary import period_of, thing_of
from anygood.result import About, Excluded, Rows
from anygood.roles import ORDER, OWN
from anygood.tally.first_pass import PAST
from anygood.tally.plan import Plan
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.tally import Tally
from anygood.training import Training

# In fewer rows, a column can be in step with the actual value by chance.
FEWEST_FOR_DERIVED = 10


@dataclass(frozen=True)
class Origin:
    """Where the rows came from, and what reading them skipped or could not read."""

    name: str
    # The user's tables as they were given, and the files that were read for them.
    sources: tuple[Any, ...] = ()
    # Said before every other note. The first screen then also gives the name.
    preface: str | None = None
    notes: tuple[str, ...] = ()
    # The rows that never reached the tally, by reason.
    dropped: Counter[str] = field(default_factory=Counter)
    # The columns that hold personal details, and that the user gave no role.
    personal: tuple[str, ...] = ()
    lines: SheetLines | None = None


def row_counts(tally: Tally, training: Training, origin: Origin) -> Rows:
    excluded = origin.dropped + tally.counts.excluded
    used = tally.rows[TEST] + (0 if training.cross_validated else tally.rows[TRAIN] + tally.rows[PAST])
    return Rows(used + excluded.total(), used, [Excluded(reason, n) for reason, n in sorted(excluded.items())])


def describe(tally: Tally, space: SearchSpace, options: Options, training: Training, origin: Origin) -> About:
    roles, rows = tally.plan.roles, tally.rows[TEST]
    kind = "cross-validated row" if training.cross_validated else "test row" if roles.split else "row"
    subject = f"{roles.actual}, {count(rows, 'training row' if training.split == 'none' else kind)}"
    if tally.period and ORDER not in roles.time:
        first, last = tally.period[0], tally.period[-1]
        subject += f", {moment(roles.time[0], first)}" + (f" to {cell(last)}" if last != first else "")
    notes = []
    if origin.preface:
        subject, notes = f"{subject}, {origin.name}", [origin.preface]
    notes += [*_notes(tally, space, training, origin), *training.notes, *notes_without(origin.notes, origin.personal)]
    method = [*training.method, *_method(tally, space)]
    quantiles = {
        m: tuple(replace(q, column=m if q.column.startswith(OWN) else q.column) for q in each)
        for m, each in roles.quantiles.items()
    }
    shown = replace(
        roles,
        predicted={m: m if c.startswith(OWN) else c for m, c in roles.predicted.items()},
        baseline=None,
        quantiles=quantiles,
    )
    return About(
        source=origin.name,
        subject=subject,
        columns=shown,
        unit=options.unit,
        currency=options.currency,
        notes=list(dict.fromkeys(notes)),
        method=method,
        shown=asked_for(options, space.test.rows.columns),
        horizons=tally.plan.horizons,
        period=tally.plan.history.clock.period if tally.plan.history else None,
        row=with_article(str(options.row or _what_a_row_is(tally.plan))),
    )


def _what_a_row_is(plan: Plan) -> str:
    roles = plan.roles
    if not (plan.history and plan.has_series) or ORDER in roles.time:
        return thing_of(roles.id, otherwise="row") if roles.id and not roles.id.startswith(OWN) else "row"
    period = plan.history.clock.period or period_of(roles.time[-1])
    return f"{possessive(listing(map(thing_of, roles.group)))} {period}" if roles.group else period


def _notes(tally: Tally, space: SearchSpace, training: Training, origin: Origin) -> Iterator[str]:
    roles, counts = tally.plan.roles, tally.counts
    used: dict[str, Sequence[str | None]] = {
        "actual": [roles.actual],
        "predicted": [column for column in roles.predicted.values() if not column.startswith(OWN)],
        "quantiles": roles.quantile_columns,
        "time": ["the order of the rows" if name == ORDER else name for name in roles.time],
        "cutoff": [roles.cutoff],
        "horizon": [roles.lead],
        "baseline": [roles.current],
        "group": roles.group,
        "weight": [roles.weight],
    }
    named = [f"{role}: {listing(filter(None, names))}" for role, names in used.items() if any(names)]
    yield f"Columns used. {'; '.join(named).replace('actual', 'Actual', 1)}."
    rows = row_counts(tally, training, origin)
    if rows.excluded:
        reasons = listing([f"{each.count:,} ({each.reason})" for each in rows.excluded], 10)
        yield f"Left out of {count(rows.read, 'row')}: {reasons}."
    if len(roles.predicted) > 1:
        partial = [f"{m} covers {counts.wanted - n:,} of {counts.wanted:,}" for m, n in counts.uncovered.items() if n]
        if partial:
            yield f"The models are compared on the rows that they share: {listing(partial)}."
        if training.best is None:
            yield "The best model was picked on these same rows, so its score is a little optimistic."
    trained = tally.rows[TRAIN]
    for model in roles.predicted:
        if (TRAIN, model) in tally.sums and (n := int(tally.sums[TRAIN, model].n.sum())) < trained:
            yield f"The training scores of {model} cover the {n:,} of {trained:,} training rows with a prediction."
    if space.sample.rows.height >= FEWEST_FOR_DERIVED and space.derived:
        yield f"Not searched for patterns, as they seem made from the actual value: {listing(space.derived)}."
    history = tally.plan.history
    if series := tally.plan.relations.series:
        yield f"Each {' and '.join(series)} has one row at a time, so is a series. --group none turns that off."
    if later := tally.rows[PAST]:
        yield f"{count(later, 'training row')} lie after the first cutoff. Each cutoff uses only what came before it."
    if history and history.timing.pooled:
        yield "Several rows share each time, so there are no naive forecasts. If they are series, give --group."
    if not space.sample.complete:
        sampled = tally.selections.samples[TEST].size
        yield f"Scores cover every row. Medians, ranges and searches are approximate: they use {sampled:,} rows."
    if history and not history.exact:
        yield "Naive forecasts, MASE and autocorrelation use some whole series, or the latest part of a long one."


def _method(tally: Tally, space: SearchSpace) -> Iterator[str]:
    roles, blocks, history = tally.plan.roles, space.sample.blocks, tally.plan.history
    yield "The error is actual minus predicted, so a positive bias means predicting too low."
    by_time, by_group = blocks.stretch is not None, blocks.lot is not None
    ways = [] if blocks.stretch is None else [f"{blocks.stretch.max() + 1} stretches of time"]
    if by_group:
        ways.append("whole groups" if roles.clusters else "random lots of rows, which are taken to be independent")
    if ways:
        yield f"Intervals are 95%, from a studentised bootstrap of {listing(ways)}."
    if roles.time and roles.clusters and by_time != by_group:
        yield f"There are too few {'groups' if by_time else 'periods'} to resample: the intervals hold for these only."
    if history and history.timing.horizon is None and not history.timing.pooled:
        yield "With no --horizon or cutoff, naive forecasts decide the verdict only if the predictions follow them."
    if history and history.exact and not history.complete:
        yield "Autocorrelation is sought in some whole series, or in the latest part of a long one."
    source = "the training rows" if tally.rows[TRAIN] else "the judged rows"
    yield f"The rule that always guesses the average takes that from {source}."
    yield "The challenger, and each remedy, is fitted on some rows and scored on others."
    yield "A finding is given only if it is beyond chance, allowing for every search made, and large enough to matter."
    yield "Ranges are conformal: their width is learned on some judged rows and calibrated on others."
