"""How a finding is declared, and what its check hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from anygood.diagnosis.contest.remedies import helps, is_material
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.result import Bar, Kind, Remedy, Severity


@dataclass(frozen=True)
class Cause:
    """Another finding that a sign may be a symptom of. It counts only if that finding fired."""

    # Its code, or an effect that it reports.
    finding: str | Effect
    # A cause that must be a warning or worse must also be in the report itself, and not be muted or folded.
    least: Severity = "info"
    # Whether such a cause counts even if it is muted, because the sign would only repeat it.
    even_muted: bool = False
    # The sign is a symptom only while its share is under this multiple of the cause's.
    most_share: float | None = None
    # Whether the sign stays as a note, in place of being folded away.
    keep: bool = False


@dataclass(frozen=True, kw_only=True)
class Sign:
    """What a check saw, before symptoms are folded into their causes."""

    text: str
    # Advice that changes the model or its predictions comes from `with_remedy` instead.
    next_step: str = ""
    data: dict[str, Any]
    severity: Severity = "warning"
    # The share of the squared error that it accounts for.
    share: float = 0.0
    # Its kind and its words in the verdict, if not the rule's.
    kind: Kind | None = None
    headline: str | None = None
    # Itself in one sentence with no term of statistics, if its headline does not say enough.
    gist: str | None = None
    # The numbers of its text, to be drawn beside it.
    bars: Sequence[Bar] = ()
    remedy: Remedy | None = None
    # What it is ranked by, if not the gain of its remedy or its share.
    rank: float | None = None
    causes: Sequence[Cause] = ()
    # The words in which its figure's title states it, and that figure if it is not the rule's.
    caption: str | None = None
    figure: str | None = None
    # The verdict's whole sentence, if it is serious.
    in_verdict: str | None = None
    # Whether it leaves every pattern in the errors without meaning.
    voids_patterns: bool = False
    # Whether it does so to every other finding, and to the contest.
    voids_everything: bool = False
    # Whether its remedy's gain is in another metric than the deciding one.
    own_metric: bool = False

    @property
    def importance(self) -> float:
        """The share of the deciding metric that is at stake. RMSE falls by about half of a share of its square."""
        if self.rank is not None:
            return self.rank
        return (self.remedy.gain.value or 0.0) if self.remedy else 1 - (1 - min(self.share, 1)) ** 0.5

    def with_remedy(self, remedy: Remedy, warn: bool = False) -> "Sign":
        """A flaw warns if its remedy gains enough, or if `warn` says so. A remedy is offered only if it helps."""
        sign = replace(self, severity="warning" if warn or is_material(remedy.gain) else "info")
        if helps(remedy.gain):
            return replace(sign, remedy=remedy, next_step=remedy.text)
        return replace(sign, next_step=sign.next_step or "Leave it: correcting it did not clearly help on other rows.")


@dataclass(frozen=True)
class Skipped:
    reason: str | None


class Bearing(Enum):
    """What a warning says about the model's complexity."""

    NONE = auto()
    TOO_SIMPLE = auto()
    TOO_FLEXIBLE = auto()
    # The test rows are no sound basis for saying.
    IN_DOUBT = auto()


@dataclass(frozen=True)
class Rule:
    code: str
    find: Callable[[Evidence], Sign | Skipped | None]
    kind: Kind
    # What the check looks for, and how the verdict names it after "It beats the average, but". Both are plain words.
    title: str
    headline: str
    figure: str | None = None
    # Each gives the reason that the check cannot run, or None. They are asked in order, before `find`.
    needs: Sequence[Callable[[Evidence], str | None]] = ()
    bearing: Bearing = Bearing.NONE
    # The patterns of the search that it reports: of one kind, and of one aspect or both.
    pattern: PatternKind | None = None
    aspect: Aspect | None = None
    # Whether it rests on the sample, although it reports no pattern of the search.
    sampled: bool = False
    # The warnings beside which it would be wrong to say that this check found nothing.
    overlaps: Sequence[str] = ()

    @property
    def from_sample(self) -> bool:
        return self.sampled or self.pattern is not None

    def reports(self, effect: Effect) -> bool:
        return effect.pattern.kind is self.pattern and self.aspect in (None, effect.aspect)

    def run(self, evidence: Evidence) -> Sign | Skipped | None:
        for need in self.needs:
            if reason := need(evidence):
                return Skipped(reason)
        return self.find(evidence)
