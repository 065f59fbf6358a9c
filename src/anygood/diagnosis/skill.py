"""Whether a model beats the simple rules."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from anygood.diagnosis.evidence import Evidence
from anygood.measures.baselines import USEFUL_GAIN, toughest
from anygood.measures.intervals import FEWEST_BLOCKS
from anygood.result import Baseline, Estimate

# A gain this small is rounding, however sure.
SURE_GAIN = 1e-6
# Predictions that correlate less than this with the actual values explain under a tenth of them.
FAINT_CORRELATION = 0.3
# The chance at which the actual value surely rises with the prediction.
SURE_SIGNAL = 0.01
# Calling a model of rare events useless is worse than not knowing, so it needs more certainty.
SURELY_OVERSTATED = 0.001
# Predictions tell rows apart once their deviation is this share of their mean.
TELLING_VARIATION = 0.1


class Standing(Enum):
    WINS = auto()
    # Its gain is too small for an interval to show, but the actual value surely rises with the prediction.
    HAS_SIGNAL = auto()
    UNKNOWN = auto()
    # Any gain is too small to be useful.
    TIES = auto()
    LOSES = auto()


@dataclass(frozen=True)
class Skill:
    """How a model stands against the toughest fair rule."""

    baseline: Baseline
    standing: Standing

    @property
    def shown(self) -> bool:
        return self.standing in (Standing.WINS, Standing.HAS_SIGNAL)

    @property
    def ruled_out(self) -> bool:
        return self.standing in (Standing.TIES, Standing.LOSES)


def has_skill(gain: Estimate) -> bool:
    return gain.low is not None and gain.low > SURE_GAIN


def lacks_skill(gain: Estimate) -> bool:
    return gain.high is not None and gain.high < USEFUL_GAIN and not has_skill(gain)


def standing_against(baseline: Baseline) -> Standing:
    gain = baseline.gain
    if has_skill(gain) or baseline.nearly_everywhere == "wins":
        return Standing.WINS
    if (gain.high is not None and gain.high < -SURE_GAIN) or baseline.nearly_everywhere == "loses":
        return Standing.LOSES
    if baseline.value == 0 and baseline.model_value > 0 and baseline.n >= FEWEST_BLOCKS:
        return Standing.LOSES
    return Standing.TIES if lacks_skill(gain) else Standing.UNKNOWN


def skill_of(evidence: Evidence) -> Skill:
    """A model with signal need only be shifted to beat the cheapest fixed guess, so that one does not decide.

    For an outer quantile it does, since any high guess beats the mean there.
    """
    signal = evidence.level in (None, 0.5) and has_skill(evidence.scores["explained_variance"])
    rules = [each for each in evidence.baselines if each.fair and not (signal and each.name == "constant")]
    # A rule that surely wins counts before one that only seems to do better.
    worst = max(standing_against(each).value for each in rules)
    hardest = [each for each in rules if standing_against(each).value == worst]
    # Among rules that it fares alike against, the one to speak of is what is in use.
    baseline = toughest([each for each in hardest if each.name == "current"] or hardest)
    standing = Standing(worst)
    if evidence.exact and standing is Standing.LOSES:
        standing = Standing.UNKNOWN
    if baseline.name == "mean" and standing is not Standing.WINS and baseline.gain.low is not None:
        standing = _allowing_for_weak_signal(evidence, baseline.gain.value or 0, standing)
    return Skill(baseline, standing)


def _allowing_for_weak_signal(evidence: Evidence, gain: float, standing: Standing) -> Standing:
    """Where noise swamps the mean, as with claims, even the true mean gains only a percent or two.

    The slope of the actual value on the prediction then has more power. It is 1 for a sound model, and 0 for none.
    """
    if evidence.why_no_search or gain <= -USEFUL_GAIN or not np.ptp(evidence.predicted):
        return standing
    slope, chance_of_none, chance_of_one = _slope(evidence)
    overstated = slope < 1 and chance_of_one < SURELY_OVERSTATED
    if slope > 0 and chance_of_none < SURE_SIGNAL:
        if gain > 0 and not overstated:
            return Standing.HAS_SIGNAL
        return standing if standing is Standing.LOSES else Standing.UNKNOWN
    return Standing.UNKNOWN if _noise_swamps_the_mean(evidence) and not overstated else standing


def _slope(evidence: Evidence) -> tuple[float, float, float]:
    """Give the slope, and the chances of one so far from 0 and from 1."""
    test, size = evidence.space.significance, evidence.scale.size
    actual, predicted = (each - test.weight @ each for each in (evidence.space.sample.actual, evidence.predicted))
    slope = float((test.weight * predicted) @ actual / (test.weight @ predicted**2))
    rest = (actual - slope * predicted) / size
    from_none, from_one = (test.of(predicted * size, each / size, rest, 1) for each in (actual, actual - predicted))
    return slope, from_none, from_one


def _noise_swamps_the_mean(evidence: Evidence) -> bool:
    actual, predicted = evidence.space.sample.actual, evidence.predicted
    tells_apart = predicted.std() >= TELLING_VARIATION * predicted.mean() > 0
    return bool(actual.min() >= 0 and actual.std() > actual.mean() and tells_apart)


def has_faint_signal(evidence: Evidence) -> bool:
    """Such predictions always tilt, and leave every useful column in the error."""
    actual, predicted = (values - values.mean() for values in (evidence.space.sample.actual, evidence.predicted))
    if not actual.any():
        return True
    return bool(abs(actual @ predicted) < FAINT_CORRELATION * ((actual @ actual) * (predicted @ predicted)) ** 0.5)
