"""The tables of a report, each with the notes that it needs."""

from anygood.formatting import Unit, cell, count, percent
from anygood.measures.metrics import METRICS
from anygood.rendering.blocks import Block, Items, Table, Text, shorten
from anygood.rendering.numbers import MISSING, alike, score, share, to_places, unit_of, with_unit, written
from anygood.result import About, Difference, Estimate, Fold, ModelResult, Result, Rung, Segment

MAIN_SCORES = ("mae", "rmse", "bias", "r2", "mape", "wape", "cost")
MOST_COLUMNS, LONGEST_CELL = 6, 40


def meaning(metric: str, estimate: Estimate) -> str:
    if metric != "bias" or not estimate.value:
        return METRICS[metric].meaning
    side = "too low" if estimate.value > 0 else "too high"
    if estimate.low is None:
        return f"predictions are {side} on average in these rows"
    return f"predictions are {side} on average" if estimate.excludes(0) else "not clearly too high or too low"


def scores(model: ModelResult, about: About, names: list[str]) -> list[Block]:
    train = model.metrics.get("train") if "test" in model.metrics else None
    rows, reasons = [], dict[str, list[str]]()
    for name in names:
        estimate, label = model.scores[name], METRICS[name].label
        shown = score(name, estimate, about)
        trained = [score(name, train[name], about).bare] if train else []
        rows.append([label, shown.value, shown.interval, *trained, meaning(name, estimate)])
        if estimate.reason:
            reasons.setdefault(estimate.reason, []).append(label)
    header = ["", "Test" if "test" in model.metrics else "Value", "95% interval", *["Train"] * bool(train), "Meaning"]
    align = "<>>" + ">" * bool(train) + "<"
    if not any(row[2] for row in rows):
        header, *rows = ([*row[:2], *row[3:]] for row in (header, *rows))
        align = align[0] + align[2:]
    notes = [reason if len(labels) > 3 else f"{', '.join(labels)}: {reason}" for reason, labels in reasons.items()]
    notes += ["~ marks a value taken from a sample of the rows."] * any(row[1].startswith("~") for row in rows)
    return [Table(header, rows, align), *(Text(note, quiet=True) for note in notes)]


def baselines(model: ModelResult, about: About) -> list[Block]:
    if not model.baselines:
        return []
    metric = model.baselines[0].metric
    write = alike(value for each in model.baselines for value in (each.value, each.model_value))
    rows, notes = [], []
    for each in model.baselines:
        name = each.text[0].upper() + each.text[1:]
        gain = share(each.gain)
        rows.append([name + " *" * (not each.fair), write(each.value), write(each.model_value), str(gain)])
        if each.n < model.scores.n:
            notes.append(f"{name} is compared on {each.n:,} of the {model.scores.n:,} rows.")
    if not all(each.fair for each in model.baselines):
        notes.append("* Not counted in the verdict: it may know more than the model did, or covers few rows.")
    label = with_unit(METRICS[metric].label, unit_of(metric, about).label)
    table = Table(["Baseline", label, "Model's", "Model's gain"], rows, "<>>>")
    return [table, *(Text(note, quiet=True) for note in notes)]


def tolerances(model: ModelResult, about: About) -> list[Block]:
    rows = []
    for each in model.within:
        size = each.tolerance if isinstance(each.tolerance, str) else Unit(about.unit).attach(cell(each.tolerance))
        shown = share(Estimate(each.share, each.low, each.high))
        rows.append([size, shown.value, shown.interval, f"{each.outside:,}"])
    return [Table(["Within", "Share of rows", "95% interval", "Rows outside"], rows, "<>>>")] if rows else []


def ranges(model: ModelResult, about: About) -> list[Block]:
    margin, unit = model.margin, Unit(about.unit)
    shown = model.ranges or margin.typical
    if not shown:
        return [Text(margin.reason, quiet=True)] if margin.reason else []
    by_mape = all(each.mape_in_units is not None for each in shown)
    rows = []
    for each in shown:
        write = to_places(each.high - each.low, 2) if each.high > each.low else cell
        at = (unit(each.at, 12) if model.ranges else unit.attach(write(each.at))) + " *" * each.extrapolated
        mape = [f"±{unit(each.mape_in_units or 0)}"] if by_mape else []
        rows.append([at, f"{write(each.low)} to {write(each.high)}", *mape])
    header = ["If it predicts", f"{percent(shown[0].level)} of actual values fall in", *["MAPE there"] * by_mape]
    notes = ["* Outside the predictions seen, so this range is untested."] * any(r.extrapolated for r in shown)
    if margin.later_coverage is not None:
        notes.append(f"Ranges made from the earlier rows held {percent(margin.later_coverage)} of the later ones.")
    return [Table(header, rows, "<" + ">" * (len(header) - 1)), *(Text(note, quiet=True) for note in notes)]


def largest_segments(segments: list[Segment], most: int) -> list[Segment]:
    """Keep a short table in its order, and of a long one the segments that hold the most error or cost."""
    if len(segments) <= most:
        return segments
    return sorted(segments, key=lambda s: -(s.n * s.mae if s.total_cost is None else s.total_cost))[:most]


def segments(column: str, every: list[Segment], most: int) -> list[Block]:
    shown = largest_segments(every, most)
    if not shown:
        return []
    miss, cost = alike(each.mae for each in shown), alike(each.cost for each in shown)
    relative = "mape" if all(each.mape is not None for each in shown) else "wape"
    fraction, costed = alike(getattr(each, relative) for each in shown), shown[0].cost is not None
    rows = []
    for each in shown:
        size, in_percent = miss(abs(each.bias)), getattr(each, relative)
        bias = size if size == miss(0) else f"{size} too {'low' if each.bias > 0 else 'high'}"
        row = [
            shorten(each.label, 2 * LONGEST_CELL),
            f"{each.n:,}",
            miss(each.mae),
            miss(each.rmse),
            bias,
            *[cost(each.cost)] * costed,
        ]
        rows.append([*row, MISSING if in_percent is None else f"{fraction(in_percent)}%", miss(each.spread)])
    header = [column, "Rows", "MAE", "RMSE", "On average", *["Cost a row"] * costed, relative.upper(), "Spread"]
    blocks: list[Block] = [Table(header, rows, "<" + ">" * (len(header) - 1), spare=2)]
    if len(shown) < len(every):
        note = f"These {len(shown)} of {len(every):,} segments hold the most {'cost' if costed else 'error'}."
        blocks.append(Text(note + " The JSON has them all.", quiet=True))
    return blocks


def worst(model: ModelResult, about: About, most: int) -> list[Block]:
    misses, roles = [each for each in model.worst if each.error][:most], about.columns
    if not misses:
        return []
    write, cost = to_places(abs(misses[len(misses) // 2].error)), alike(each.cost for each in misses)
    wanted = dict.fromkeys((*roles.time, *roles.group, *roles.by, *roles.features, *misses[0].columns))
    others = [name for name in wanted if name in misses[0].columns and name != roles.id]
    others, hidden = others[:MOST_COLUMNS], others[MOST_COLUMNS:]
    named, costed = bool(roles.id) or misses[0].row is not None, misses[0].cost is not None
    rows = [
        [
            *[_short(each.id if roles.id else each.row)] * named,
            write(each.actual),
            write(each.predicted),
            f"{write(abs(each.error))} too {'low' if each.error > 0 else 'high'}",
            *[cost(each.cost)] * costed,
            *(_short(each.columns[name]) for name in others),
        ]
        for each in misses
    ]
    header = [*[roles.id or "Row"] * named, "Actual", "Predicted", "Miss", *["Cost"] * costed, *others]
    numeric = [any(isinstance(each.columns[name], int | float) for each in misses) for name in others]
    align = "<" * named + ">" * (3 + costed) + "".join(">" if number else "<" for number in numeric)
    notes = ["Rows count from 0."] * (named and not roles.id)
    notes += [f"These are the first {most:,} of {len(model.worst):,}."] * (len(model.worst) > most)
    notes += ["The JSON has these rows in full."] * (len(model.worst) > most or bool(hidden))
    return [Table(header, rows, align, spare=len(others)), *[Text(" ".join(notes), quiet=True)] * bool(notes)]


def _short(value: object) -> str:
    return shorten(cell(value), LONGEST_CELL)


def ranking(result: Result, most: int) -> list[Block]:
    metric, about, best = result.decision.metric, result.about, result.best
    names = [name for place, name in enumerate(result.decision.ranking) if place < most or name == best]
    others = [name for name in ("mae", "rmse", "r2") if name != metric]
    writers = {m: alike(result.models[name].scores[m].value for name in names) for m in (metric, *others)}
    rows = []
    for name in names:
        values = [write(result.models[name].scores[m].value) for m, write in writers.items()]
        gap, call = "", "judged here"
        if found := difference(result, name, best):
            gap = str(written(found.difference, Unit(), digits=2))
            call = {None: "too close", best: "worse"}.get(found.winner, "better")
        rows.append([name, values[0], gap, call, *values[1:]])
    label = with_unit(METRICS[metric].label, unit_of(metric, about).label)
    header = ["Model", label, "Difference", "Call", *(METRICS[m].label for m in others)]
    note = f"Each difference is from {best}, on the same rows. The intervals hold together at 95%."
    if len(names) < len(result.models):
        note += f" These are the best {len(names)} of {count(len(result.models), 'model')}."
    return [Table(header, rows, "<>><" + ">" * len(others), spare=len(others)), Text(note, quiet=True)]


def difference(result: Result, a: str, b: str) -> Difference | None:
    """Give `a` minus `b`, whichever way round the result holds the pair."""
    for pair in result.comparison:
        if (pair.a, pair.b) == (a, b):
            return pair
        if (pair.a, pair.b) == (b, a):
            gap = pair.difference
            value, low, high = (None if each is None else -each for each in (gap.value, gap.high, gap.low))
            return Difference(a, b, pair.metric, Estimate(value, low, high), pair.winner)
    return None


def costs(model: ModelResult, about: About, brief: bool) -> list[Block]:
    if not (spent := model.costs):
        return []
    money = Unit(about.currency)
    lines = [f"The misses cost {written(spent.per_row, money)} a row, and {money(spent.total)} in all."]
    if spent.share_too_high is not None and spent.share_too_low is not None:
        low, high = percent(spent.share_too_low), percent(spent.share_too_high)
        lines.append(f"Predicting too low makes up {low} of that, and predicting too high {high}.")
    # The summary has said that much, a screen above.
    lines = [] if brief else lines
    baseline = next((each for each in model.baselines if each.name == spent.baseline), None)
    if spent.saving and baseline:
        change = f"saves {money(spent.saving)}" if spent.saving > 0 else f"costs {money(-spent.saving)} more"
        where = f", on the {count(baseline.n, 'row')} that have both" if baseline.n < model.scores.n else ""
        lines.append(f"Against {baseline.text}, the model {change}{where}.")
    return [Text(" ".join(lines))] if lines else []


def own_intervals(model: ModelResult, about: About) -> list[Block]:
    unit = Unit(about.unit)
    rows = [
        [
            f"{each.lower} to {each.upper}",
            percent(each.level) if each.level else MISSING,
            str(share(each.coverage)),
            written(each.width, unit).value,
            written(each.interval_score, unit).value,
        ]
        for each in model.own_intervals
    ]
    note = "The interval score is the width plus a penalty for values outside it. Lower is better."
    table = Table(["Columns", "Claims", "Holds", "Width", "Interval score"], rows, "<>>>>")
    return [table, Text(note, quiet=True)] if rows else []


def folds(every: list[Fold], most: int) -> list[Block]:
    miss, fine = alike(fold.rmse for fold in every), to_places(0.1)
    rows = [
        [str(f.fold), f"{f.n_train:,}", f"{f.n_test:,}", miss(f.train_rmse), miss(f.rmse), miss(f.mae), fine(f.r2)]
        for f in every[:most]
    ]
    header = ["Fold", "Trained on", "Tested on", "Train RMSE", "RMSE", "MAE", "R²"]
    note = [Text(f"These are the first {most} of {len(every):,} folds.", quiet=True)] * (len(every) > most)
    return [Table(header, rows, "<>>>>>>"), *note] if rows else []


def ladder(rungs: list[Rung]) -> list[Block]:
    miss = alike(rung.validation_rmse for rung in rungs)
    rows = [[r.name, miss(r.train_rmse), miss(r.validation_rmse), miss(r.validation_se)] for r in rungs]
    return [Table(["Model", "Train RMSE", "Validation RMSE", "Standard error"], rows, "<>>>")] * bool(rows)


def checks(model: ModelResult, brief: bool) -> list[Block]:
    titles = {"passed": "Found nothing", "folded": "Part of another finding", "skipped": "Could not run"}
    blocks: list[Block] = []
    for status, title in (titles | {"muted": "Muted"}).items():
        alike_reasons: dict[str | None, list[str]] = {}
        for check in model.checks:
            if check.status == status:
                alike_reasons.setdefault(None if brief else check.reason, []).append(check.code)
        lines = [", ".join(codes) + (f": {why}" if why else ".") for why, codes in alike_reasons.items()]
        if lines:
            blocks.append(Text(f"{title}: {lines[0]}", quiet=True) if brief else Items(lines, title))
    return blocks
