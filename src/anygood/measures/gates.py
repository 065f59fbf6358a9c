"""Requirements such as "rmse<3", parsed and never evaluated as code."""

import operator
import re
from dataclasses import dataclass

from anygood.errors import InputError
from anygood.formatting import near
from anygood.measures.metrics import METRICS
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
        if in_percent and not (name in METRICS and METRICS[name].unit == "percent"):
            if name not in ("r2", "explained_variance", "share_within_mae"):
                raise InputError(f"{name} is not a percentage, so {text!r} cannot be checked. Leave out the % sign.")
            value /= 100
        return cls(text, name, sign, value)

    def check(self, scores: Scores, verdict: Verdict) -> Gate:
        holds = OPERATORS[self.sign]
        if self.name == "verdict":
            passed = holds(LEVELS.index(verdict.level), self.limit)
            return Gate(self.text, passed, verdict.level, f"the verdict is {verdict.level}")
        value = scores.n if self.name == "n" else scores[self.name].value
        if value is None:
            return Gate(self.text, False, None, f"{self.name} is undefined. {scores[self.name].reason}")
        sign = "%" if self.name != "n" and METRICS[self.name].unit == "percent" else ""
        text = f"{self.name} is {near(value, value - self.limit)}{sign}"
        return Gate(self.text, bool(holds(value, self.limit)), value, text)
