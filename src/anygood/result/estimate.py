"""A value with its interval, and a set of those."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. `reason` says why the value or the interval is missing, or what distorts it."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    approximate: bool = False

    def excludes(self, value: float) -> bool:
        return self.low is not None and self.high is not None and not self.low <= value <= self.high


@dataclass(frozen=True)
class Scores:
    n: int
    values: dict[str, Estimate]

    def __getitem__(self, metric: str) -> Estimate:
        return self.values[metric]

    def get(self, metric: str) -> Estimate:
        """Give a score, or one without a value where it is absent, as in a report from an earlier release."""
        return self.values.get(metric, Estimate(None))
