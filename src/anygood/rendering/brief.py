"""The first screen: the answer, the three questions, how far off it is, and what to do."""

from collections.abc import Iterator
from dataclasses import replace

from anygood.formatting import listing, percent
from anygood.rendering.advice import choice, choices_for_totals, next_step
from anygood.rendering.elements import Brief, Flag
from anygood.rendering.tiles import tiles
from anygood.result import ModelResult, Result

# More things to expect would push the step off the screen.
MOST_EXPECTED = 2
NAMED_SERIES = 3
# From this share, the rows that were left out are told at once.
MANY_LEFT_OUT = 0.01


def first_screen(result: Result) -> Brief:
    brief = brief_of(result, result.best)
    gates = [Flag("passed" if gate.passed else "failed", f"{gate.requirement}: {gate.text}") for gate in result.gates]
    subject, left_out = result.about.subject, result.rows.read - result.rows.used
    if left_out >= MANY_LEFT_OUT * result.rows.read > 0:
        subject += f"; {percent(left_out / result.rows.read)} of the table was left out"
    brief = replace(brief, subject=subject, gates=gates)
    if len(result.models) == 1:
        return brief
    headline, why = choice(result)
    lead = " ".join(filter(None, [why, brief.headline, *choices_for_totals(result)]))
    return replace(brief, subject=f"{subject}, model {result.best}", headline=headline, lead=lead)


def brief_of(result: Result, name: str) -> Brief:
    model = result.models[name]
    step, command = next_step(result, name)
    return Brief(
        level=model.verdict.level,
        subject=name,
        headline=model.conclusion or model.verdict.text,
        lead=f"It fails the requirement {listing(model.failed)}." if model.failed and name != result.best else None,
        answers=model.answers,
        tiles=tiles(result, name),
        step=step,
        command=command,
        expect=list(_to_expect(model, result))[:MOST_EXPECTED],
    )


def _to_expect(model: ModelResult, result: Result) -> Iterator[str]:
    if places := [f"where {each.label}" for each in model.setbacks]:
        yield f"It is worse than {result.about.columns.current} {listing(places)}."
    if weak := [each for each in model.series if each.sure]:
        how = "It is steadily off" if all(each.cause == "bias" for each in weak) else "It is weakest"
        yield f"{how} for {listing((each.label for each in weak), NAMED_SERIES + 1)}."
    yield from (each.gist for each in model.findings if each.kind == "trait" and each.gist)
