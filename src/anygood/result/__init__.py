"""Everything that a report says, as data. Every view is drawn from a `Result`."""

from anygood.result.claims import QuantileScore, Tenth
from anygood.result.drivers import Driver, EffectCurve
from anygood.result.estimate import Estimate, Scores
from anygood.result.figures import FigureData
from anygood.result.fit import Fit, Fold, RepeatedSplits, Rung
from anygood.result.forecast import LevelDecision, Overrides, Series, ValueAdded
from anygood.result.model import (
    Answer,
    Baseline,
    Check,
    Costs,
    Finding,
    Fix,
    Headroom,
    Kind,
    Level,
    Margin,
    Miss,
    ModelResult,
    OwnInterval,
    Range,
    Remedy,
    Segment,
    Severity,
    Verdict,
    Within,
)
from anygood.result.overall import About, Decision, Difference, Excluded, Gate, OtherPick, Result, Rows
from anygood.result.release import Change, Setback

__all__ = [
    "About",
    "Answer",
    "Baseline",
    "Change",
    "Check",
    "Costs",
    "Decision",
    "Difference",
    "Driver",
    "EffectCurve",
    "Estimate",
    "Excluded",
    "FigureData",
    "Finding",
    "Fit",
    "Fix",
    "Fold",
    "Gate",
    "Headroom",
    "Kind",
    "Level",
    "LevelDecision",
    "Margin",
    "Miss",
    "ModelResult",
    "OtherPick",
    "Overrides",
    "OwnInterval",
    "QuantileScore",
    "Range",
    "Remedy",
    "RepeatedSplits",
    "Result",
    "Rows",
    "Rung",
    "Scores",
    "Segment",
    "Series",
    "Setback",
    "Severity",
    "Tenth",
    "ValueAdded",
    "Verdict",
    "Within",
]
