"""Which model to use, and the one thing to do next."""

from anygood.formatting import listing
from anygood.result import ModelResult, Remedy, Result

# Of the models that cannot be told from the best, so many are named.
NAMED_RIVALS = 3


def choice(result: Result) -> tuple[str, str | None]:
    """Say which of several models to use, and why."""
    best, models, winner = result.best, result.models, result.decision.winner
    model, among = models[best], f"of the {len(models):,} models"
    usable = [name for name in result.decision.ranking if _is_usable(models[name])]
    if not _is_usable(model) and usable and result.version:
        return f"Use {usable[0]}, and not {best}.", f"{best} has the better score, but cannot be used as it is."
    if model.failed:
        return f"None {among} is ready for use.", f"{best} is the best of them."
    if model.verdict.level == "poor":
        return f"Use none {among}.", f"{best} is the best of them."
    if model.verdict.level == "unclear":
        return f"None {among} is proven yet.", f"{best} looks best."
    if winner == best:
        return f"Use {best}.", f"It is clearly the best {among}."
    if winner:
        return (
            f"Use {winner}.",
            f"It did clearly best in the test. The rest is about {best}, which was picked before that.",
        )
    rivals = [
        pair.b if pair.a == best else pair.a
        for pair in result.comparison
        if best in (pair.a, pair.b) and pair.winner != best
    ]
    return f"Use {best}.", f"Of the other models, {listing(rivals, NAMED_RIVALS)} may be as good."


def choices_for_totals(result: Result) -> list[str]:
    return [
        f"For totals by {listing(each.level.split(','))}, {each.winner} is clearly better."
        for each in result.levels
        if each.winner
    ]


def _is_usable(model: ModelResult) -> bool:
    return model.verdict.level in ("good", "caution") and not model.failed


def next_step(result: Result, name: str) -> tuple[str, str | None]:
    """Give the step, and any flags that take it."""
    model = result.models[name]
    if name != result.best and _is_usable(result.models[result.best]) and not _is_usable(model):
        return f"Use {result.best} instead.", None
    first = next((each for each in model.findings if each.severity != "info" and each.next_step), None)
    level, hold = model.verdict.level, "Do not release it, as it fails a requirement. " if model.failed else ""
    if first and first.remedy and first.remedy.gist:
        return hold + first.remedy.gist + _why_aim_off(result, first.remedy), first.remedy.command
    if first:
        return hold + first.next_step, None
    if level == "unclear":
        return hold + "Test it on more rows before you rely on it.", None
    if level != "good":
        return hold + "Test it on rows that it has not seen.", None
    return hold.strip() or "Use it, if you can live with misses of this size.", None


def _why_aim_off(result: Result, remedy: Remedy) -> str:
    """Unequal costs call for a larger move than the average miss would."""
    over, under = result.about.columns.cost_over, result.about.columns.cost_under
    if remedy.amount is None or not isinstance(over, float | int) or not isinstance(under, float | int):
        return ""
    raises = remedy.amount > (1 if remedy.move == "scale" else 0)
    if over == under or raises != (under > over):
        return ""
    return f" At your rates, it is cheaper to aim {'high' if raises else 'low'}."
