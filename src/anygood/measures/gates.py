"""Requirements such as "rmse<3", parsed and never evaluated as code."""

import operator
import re
from dataclasses import dataclass

from anygood.errors import InputError
from anygood.formatting import near
from anygood.metrics.catalogue import METRICS
from anygood.options import finite, one_of
from anygood.result import Gate, Scores, Verdict

OPERATORS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "==": operator.eq}
# Worst first. A model that cannot be judged does not pass as one to use with care.
LEVELS = ["poor", "unclear", "caution", "good"]


@dataclass(frozen=True)
class Requirement:
    text: str
    name: str
    sign: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        parts = re.fullmatch(r"(\w+)\s*(<=|>=|==|<|>)\s*([\w.+-]+)\s*(%?)", text.strip().lower().replace("²", "2"))
        if not parts:
            raise InputError(f'--require cannot read {text!r}. Write one comparison, such as "rmse<3" or "mape<10%".')
        name, sign, limit, in_percent = parts.groups()
        if one_of(name, [*METRICS, "n", "verdict"], "The name in --require") == "verdict":
            return cls(text, name, sign, LEVELS.index(one_of(limit + in_percent, LEVELS, "The verdict in --require")))
        value = finite(limit, "The limit in --require")
        metric = METRICS.get(name)
        if not in_percent or (metric and metric.unit == "percent"):
            return cls(text, name, sign, value)
        if metric and (metric.unit == "share" or metric.scale == "log complement"):
            # A share, or a score that has 1 for its best, as R² has.
            return cls(text, name, sign, value / 100)
        raise InputError(f"{name} is not a percentage, so {text!r} cannot be checked. Leave out the % sign.")

    def check(self, scores: Scores, verdict: Verdict) -> Gate:
        holds = OPERATORS[self.sign]
        if self.name == "verdict":
            passed = holds(LEVELS.index(verdict.level), self.limit)
            return Gate(self.text, passed, verdict.level, f"the verdict is {verdict.level}")
        value = scores.n if self.name == "n" else scores.get(self.name).value
        if value is None:
            reason = scores.get(self.name).reason or "It does not apply to these rows."
            return Gate(self.text, False, None, f"{self.name} is undefined. {reason}")
        sign = "%" if self.name != "n" and METRICS[self.name].unit == "percent" else ""
        text = f"{self.name} is {near(value, value - self.limit)}{sign}"
        return Gate(self.text, bool(holds(value, self.limit)), value, text)
