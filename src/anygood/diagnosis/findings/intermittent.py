"""Demand is often zero, and a metric of absolute misses would reward a forecast of zero."""

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.result import Series

# A forecast of zero misses by exactly the actual values.
WAPE_OF_ZERO = 100


def find(evidence: Evidence) -> Sign | Skipped | None:
    if not (every := evidence.by_series):
        return Skipped("It needs series: give --time.")
    sparse = [each for each in every if each.intermittent]
    if not (beaten := sum(map(_loses_to_zero, sparse))):
        return None
    text = f"{evidence.roles.actual} is often zero, and a forecast of zero throughout would have a lower MAE."
    if len(every) > 1:
        text = (
            f"Demand is intermittent in {len(sparse):,} of {len(every):,} series. "
            f"In {beaten:,} of those, a forecast of zero throughout would have a lower MAE."
        )
    step = "Do not choose or tune by MAE, WAPE or MASE, which reward that."
    if evidence.loss.quantile is not None and not evidence.cost:
        step = f"{evidence.loss.metric.label} rewards that. Give --metric rmsse or rmse, or your costs."
    where = f" in {len(sparse):,} of the {len(every):,} series" if len(every) > 1 else ""
    return Sign(
        severity="info",
        text=text,
        gist=f"{evidence.roles.actual} is often zero{where}, so expect single periods to be far off.",
        next_step=step,
        data={"series": len(sparse), "beaten_by_zero": beaten},
    )


def _loses_to_zero(series: Series) -> bool:
    return series.mae > 0 if series.wape is None else series.wape > WAPE_OF_ZERO


RULE = Rule("intermittent", find, kind="trait", title="Many periods of zero", headline="demand is intermittent")
