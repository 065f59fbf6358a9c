"""Requirements such as "rmse<3", parsed and never evaluated as code."""

import operator
import re
from dataclasses import dataclass

from anygood.errors import InputError
from anygood.formatting import listing, near
from anygood.measures.baselines import toughest
from anygood.metrics.catalogue import METRICS
from anygood.options import finite, one_of, suggestion
from anygood.result import Estimate, Gate, ModelResult, Result

OPERATORS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "==": operator.eq}
# Worst first. A model that cannot be judged does not pass as one to use with care.
LEVELS = ["poor", "unclear", "caution", "good"]
# The shares that can be gated beside the metrics, and what each needs.
SHARES = {
    "gain": "It needs a rule that makes some error.",
    "headroom": "No challenger ran.",
    "coverage": "It needs the model's own interval.",
    "change": "It needs --reference.",
}
_FORM = re.compile(
    r"(?:(?P<model>.+?)\.)??(?P<name>\w+)(?:\.(?P<end>low|high))?"
    r"\s*(?P<sign><=|>=|==|<|>)\s*(?P<limit>[\w.+-]+)\s*(?P<percent>%?)",
    re.IGNORECASE,
)


def shares_of(model: ModelResult) -> dict[str, list[Estimate]]:
    """Give what each of `SHARES` comes to: nothing, one estimate, or one for each of the model's intervals."""
    fair = [each for each in model.baselines if each.fair]
    rules = [each for each in model.baselines if each.name == "current"] or fair
    return {
        "gain": [toughest(rules).gain] if rules else [],
        "headroom": [model.headroom.gain] if model.headroom else [],
        "coverage": [each.coverage for each in model.own_intervals],
        "change": [model.change.difference] if model.change else [],
    }


@dataclass(frozen=True)
class Requirement:
    text: str
    # The one model that it is for, or None for every candidate.
    model: str | None
    name: str
    # Which number of an estimate it reads: value, low or high.
    end: str
    sign: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (parts := _FORM.fullmatch(text.strip())):
            raise InputError(f'--require cannot read {text!r}. Write one comparison, such as "rmse<3" or "mape<10%".')
        name = parts["name"].lower().replace("²", "2")
        one_of(name, [*METRICS, *SHARES, "n", "verdict"], "The name in --require")
        if parts["end"] and name in ("n", "verdict"):
            raise InputError(f"{name} has no interval, so {text!r} cannot be checked. Leave out .{parts['end']}.")
        limit = _limit(name, parts["limit"].lower(), parts["percent"], text)
        return cls(text, parts["model"], name, (parts["end"] or "value").lower(), parts["sign"], limit)

    def check(self, result: Result) -> Gate:
        """Its value is that of the first model that fails, or else of the first in the ranking."""
        gates = {name: self.check_model(result.models[name]) for name in self.candidates(result)}
        told = {name: gate for name, gate in gates.items() if not gate.passed} or gates
        first = next(iter(told.values()))
        if len(result.models) == 1:
            return first
        text = listing(f"for {name}, {gate.text.rstrip('.')}" for name, gate in told.items())
        return Gate(self.text, first.passed, first.value, text)

    def candidates(self, result: Result) -> list[str]:
        if self.model in result.models:
            return [self.model]
        if self.model is not None and self.model.lower() != "best":
            raise InputError(
                f"{self.text!r} names no model.{suggestion(self.model, ['best', *result.decision.ranking])}"
            )
        # Only `fit` has a target, and it releases one model.
        return [result.best] if self.model or "target" in (result.options or {}) else result.decision.ranking

    def check_model(self, model: ModelResult) -> Gate:
        if self.name == "verdict":
            level = model.verdict.level
            passed = OPERATORS[self.sign](LEVELS.index(level), self.limit)
            return Gate(self.text, passed, level, f"the verdict is {level}")
        if self.name in SHARES:
            estimates = shares_of(model)[self.name] or [Estimate(None, reason=SHARES[self.name])]
        else:
            estimates = [Estimate(model.scores.n) if self.name == "n" else model.scores.get(self.name)]
        return min(map(self._check_estimate, estimates), key=lambda gate: gate.passed)

    def _check_estimate(self, estimate: Estimate) -> Gate:
        name = self.name if self.end == "value" else f"{self.name}.{self.end}"
        if (value := getattr(estimate, self.end)) is None:
            reason = estimate.reason or ("It does not apply to these rows." if estimate.value is None else "")
            return Gate(self.text, False, None, f"{name} is undefined. {reason or 'It has no interval.'}")
        shown = near(value, value - self.limit)
        if self.name in SHARES:
            shown = near(100 * value, 100 * (value - self.limit)) + "%"
        elif self.name in METRICS and METRICS[self.name].unit == "percent":
            shown += "%"
        return Gate(self.text, bool(OPERATORS[self.sign](value, self.limit)), value, f"{name} is {shown}")


def _limit(name: str, limit: str, in_percent: str, text: str) -> float:
    if name == "verdict":
        return LEVELS.index(one_of(limit + in_percent, LEVELS, "The verdict in --require"))
    value, metric = finite(limit, "The limit in --require"), METRICS.get(name)
    if not in_percent or (metric and metric.unit == "percent"):
        return value
    # A share, or a score that has 1 for its best, as R² has.
    if name in SHARES or (metric and (metric.unit == "share" or metric.scale == "log complement")):
        return value / 100
    raise InputError(f"{name} is not a percentage, so {text!r} cannot be checked. Leave out the % sign.")
