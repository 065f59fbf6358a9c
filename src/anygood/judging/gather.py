"""Gathers each model's evidence from the tally."""

import math
from collections.abc import Iterator

from anygood.diagnosis.change import Reference, change_since
from anygood.diagnosis.contest.arena import Arena
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.gap import MATERIAL_GAP
from anygood.diagnosis.mix import Period
from anygood.diagnosis.patterns.search_space import SearchSpace
from anygood.formatting import Unit
from anygood.judging.forecasts import AllSeries
from anygood.measures.baselines import baselines
from anygood.measures.group_mean import group_mean_baseline
from anygood.measures.overlap import overlap_of
from anygood.measures.sample import Sample
from anygood.measures.scores import score_part
from anygood.measures.series import ErrorSeries, follows_last_value
from anygood.metrics.catalogue import tss
from anygood.metrics.sums import Sums
from anygood.metrics.terms import negative_predicted, size
from anygood.result import Scores
from anygood.tally.history import History
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.tally import Tally
from anygood.training import Training

# With fewer test rows than this, training rows help to show a pattern, if their errors are of the same size.
POOL_BELOW = 100
# Errors are rounding below these shares of the actual values' deviation, or of their mean size.
ROUNDING_OF_DEVIATION = 1e-9
ROUNDING_OF_SIZE = 1e-14


def gather(
    tally: Tally,
    series: AllSeries,
    space: SearchSpace,
    train: Sample | None,
    training: Training,
    unit: Unit,
    reference: Reference | None,
) -> Iterator[Evidence]:
    """`space` holds the judged rows alone."""
    plan, history, test = tally.plan, tally.plan.history, space.test
    pooled = SearchSpace(test, train, space.known)
    overlap = overlap_of(tally, test, train, training.cross_validated) if train else None
    # In cross-validation the training rows are the judged ones again, and a rival would have seen them.
    unseen_by = None if training.cross_validated else train
    arena = Arena(space, unseen_by, plan.loss)
    for model in plan.roles.predicted:
        sums = tally.sums[TEST, model]
        scores, train_scores = score_part(model, sums, test, tally.largest_miss[TEST, model]), None
        if train and (TRAIN, model) in tally.sums:
            train_scores = score_part(model, tally.sums[TRAIN, model], train, tally.largest_miss[TRAIN, model])
        total, horizon = sums.total(), _horizon(history, model)
        by_group = None if training.cross_validated else group_mean_baseline(test, train, model)
        rules = baselines(tally, model, knows_last=horizon is not None) + ([by_group] if by_group else [])
        errors = ErrorSeries.of_model(history, model) if history else None
        yield Evidence(
            model=model,
            roles=plan.roles,
            unit=unit,
            training=training,
            loss=plan.loss,
            cost=plan.cost,
            scores=scores,
            train_scores=train_scores,
            baselines=rules,
            rounding=_rounding(total),
            negative_share=float(total[negative_predicted] / total.weight),
            unpredicted_rows=tally.counts.uncovered[model],
            unpredicted_share=tally.counts.uncovered[model] / tally.counts.wanted,
            overlap=overlap,
            first_time=tally.period[0] if tally.period else None,
            horizon=horizon,
            series=errors,
            by_series=series.of_model(model, rules, errors),
            change=change_since(reference, Period(test, model), scores, space.answers) if reference else None,
            test=test,
            train=train,
            arena=arena,
            relations=plan.relations,
            space=pooled if train_scores and _can_pool(tally, training, scores, train_scores) else space,
        )


def _horizon(history: History | None, model: str) -> int | None:
    if history is None:
        return None
    return history.timing.horizon or (1 if not history.timing.pooled and follows_last_value(history, model) else None)


def _rounding(total: Sums) -> float:
    deviation = (tss(total) / total.weight) ** 0.5 if math.isfinite(tss(total)) else 0.0
    return float(max(ROUNDING_OF_SIZE * total[size] / total.weight, ROUNDING_OF_DEVIATION * deviation))


def _can_pool(tally: Tally, training: Training, test: Scores, train: Scores) -> bool:
    roles = tally.plan.roles
    if test.n >= POOL_BELOW or roles.time or training.cross_validated:
        return False
    # All models share the searched rows, so each must have predicted every training row.
    predicted = [tally.sums[TRAIN, model].n.sum() if (TRAIN, model) in tally.sums else 0 for model in roles.predicted]
    errors = [scores["rmse"].value or 0.0 for scores in (train, test)]
    return min(predicted) == tally.rows[TRAIN] and max(errors) <= MATERIAL_GAP * min(errors)
