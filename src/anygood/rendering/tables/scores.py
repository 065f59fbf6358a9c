"""A model's scores, alone and beside those of baselines and other models."""

from anygood.formatting import Unit, capitalised, count, percent
from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import IN_WORKBOOK, LEVELS, Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import alike, metric_heading, score, share, written
from anygood.result import About, Difference, Estimate, ModelResult, Result

# A reason that more scores than this share is given without their names.
MAX_NAMED_SCORES = 3
# The scores that stand beside the deciding one in a ranking.
FAMILIAR_SCORES = ("mae", "rmse", "r2")
SERIES_WON = "Series won"


def meaning(metric: str, estimate: Estimate) -> str:
    if metric != "bias" or not estimate.value:
        return METRICS[metric].meaning
    side = "too low" if estimate.value > 0 else "too high"
    if estimate.low is None:
        return f"predictions are {side} on average in these rows"
    return f"predictions are {side} on average" if estimate.excludes(0) else "not clearly too high or too low"


def scores(model: ModelResult, about: About, names: list[str]) -> list[Element]:
    if not names:
        return []
    split = "test" in model.metrics
    shown = [score(name, model.scores[name], about) for name in names]
    columns = [
        TextColumn("", [METRICS[name].label for name in names], numeric=False),
        TextColumn("Test" if split else "Value", [each.value for each in shown]),
    ]
    if any(each.interval for each in shown):
        columns.append(TextColumn("95% interval", [each.interval for each in shown]))
    if split and (train := model.metrics.get("train")):
        columns.append(TextColumn("Train", [score(name, train.get(name), about).bare for name in names]))
    columns.append(TextColumn("Meaning", [meaning(name, model.scores[name]) for name in names], numeric=False))
    notes = _reasons(model, names)
    if any(each.value.startswith("~") for each in shown):
        notes.append("~ marks a value taken from a sample of the rows.")
    return with_notes(TextTable(columns), notes)


def _reasons(model: ModelResult, names: list[str]) -> list[str]:
    labels_of: dict[str, list[str]] = {}
    for name in names:
        if reason := model.scores[name].reason:
            labels_of.setdefault(reason, []).append(METRICS[name].label)
    return [
        reason if len(labels) > MAX_NAMED_SCORES else f"{', '.join(labels)}: {reason}"
        for reason, labels in labels_of.items()
    ]


def baselines(model: ModelResult, about: About) -> list[Element]:
    if not (every := model.baselines):
        return []
    write = alike(value for each in every for value in (each.value, each.model_value))
    names = [capitalised(each.text if each.fair else f"{each.text} *") for each in every]
    columns = [
        TextColumn("Simple rule", names, numeric=False),
        TextColumn(metric_heading(every[0].metric, about), [write(each.value) for each in every]),
        TextColumn("Model's", [write(each.model_value) for each in every]),
        TextColumn("Model's gain", [str(share(each.gain)) for each in every]),
    ]
    notes = [
        f"{capitalised(each.text)} is compared on {each.n:,} of the {model.scores.n:,} rows."
        for each in every
        if each.n < model.scores.n
    ]
    if not all(each.fair for each in every):
        notes.append("* It may know more than the model did, or covers few rows, so it cannot make the verdict poor.")
    return with_notes(TextTable(columns), notes)


def leading_models(result: Result, most: int, including: str) -> list[str]:
    return [name for place, name in enumerate(result.decision.ranking) if place < most or name == including]


def ranking(result: Result, most: int) -> list[Element]:
    metric, best = result.decision.metric, result.best
    names = leading_models(result, most, including=best)
    pairs = [difference(result, name, best) for name in names]
    calls = {None: "too close", best: "worse"}

    def column(heading: str, metric: str) -> TextColumn:
        values = [result.models[name].scores.get(metric).value for name in names]
        return TextColumn(heading, list(map(alike(values), values)))

    spare = _series_won(result, names) + [
        column(METRICS[name].label, name) for name in FAMILIAR_SCORES if name != metric
    ]
    columns = [
        TextColumn("Model", names, numeric=False),
        column(metric_heading(metric, result.about), metric),
        TextColumn("Difference", [str(written(pair.difference, Unit(), digits=2)) if pair else "" for pair in pairs]),
        TextColumn("Call", [calls.get(p.winner, "better") if p else "the pick" for p in pairs], numeric=False),
        TextColumn("Verdict", [LEVELS[result.models[name].verdict.level] for name in names], numeric=False),
    ]
    note = f"Each difference is from {best}, on the same rows."
    note += " Call says if it is clear, allowing for how many are compared. Verdict is about each model on its own."
    if any(pair and pair.winner and not pair.difference.excludes(0) for pair in pairs):
        note += " A difference of 5% is also clear if it shows in nearly all periods or groups of rows."
    if spare and spare[0].heading == SERIES_WON:
        note += f" {SERIES_WON} is where it beats all the others."
    if len(names) < len(result.models):
        note += f" These are the best {len(names)} of {count(len(result.models), 'model')}. {IN_WORKBOOK}"
    return with_notes(TextTable(columns + spare, spare=len(spare)), [note])


def _series_won(result: Result, names: list[str]) -> list[TextColumn]:
    models = [result.models[name] for name in names]
    if any(model.series_won is None or not model.series for model in models):
        return []
    return [TextColumn(SERIES_WON, [percent((model.series_won or 0) / len(model.series)) for model in models])]


def difference(result: Result, a: str, b: str) -> Difference | None:
    """Give `a` minus `b`, whichever way round the result holds the pair."""
    for pair in result.comparison:
        if (pair.a, pair.b) == (a, b):
            return pair
        if (pair.a, pair.b) == (b, a):
            gap = pair.difference
            value, low, high = (None if each is None else -each for each in (gap.value, gap.high, gap.low))
            return Difference(a=a, b=b, metric=pair.metric, difference=Estimate(value, low, high), winner=pair.winner)
    return None
