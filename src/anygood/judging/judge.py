"""From rows to a result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from anygood.diagnosis.checks import CHECKS, diagnose
from anygood.diagnosis.evidence import GAP, Evidence
from anygood.diagnosis.patterns.search_space import SearchSpace
from anygood.diagnosis.verdict import verdict
from anygood.errors import InputError
from anygood.formatting import Unit, listing
from anygood.judging.about import Origin, describe, row_counts
from anygood.judging.summary import summarise
from anygood.measures import ranges
from anygood.measures.baselines import baselines
from anygood.measures.comparison import compare, decide, domain_context
from anygood.measures.cost import costs, proven_fix
from anygood.measures.gates import Requirement
from anygood.measures.sample import Sample
from anygood.measures.scores import score_part, segment_table, shares_within, train_test_gap, worst_rows
from anygood.options import Options, one_of
from anygood.progress import progress
from anygood.result import Margin, ModelResult, Result, Scores
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.tally import Tally
from anygood.training import Training

# With fewer test rows than this, training rows help to show a pattern, if their errors are of the same size.
POOL_BELOW = 100


def check_options(options: Options) -> list[Requirement]:
    """Refuse what can be refused before any row is read."""
    for code in options.mute:
        one_of(code, list(CHECKS), "--mute")
    domain_context(options.domain, None)
    return [Requirement.parse(text) for text in options.require]


def samples_of(tally: Tally) -> tuple[Sample, Sample | None]:
    if not tally.totals[TEST, "n"]:
        raise InputError(_why_empty(tally))
    return Sample.of(tally, TEST), Sample.of(tally, TRAIN) if tally.totals[TRAIN, "n"] else None


def judge(
    tally: Tally, test: Sample, train: Sample | None, options: Options, training: Training, origin: Origin
) -> Result:
    scenes = [SearchSpace(test, extra, bool(training.fits)) for extra in (None, train)]
    models = {}
    with np.errstate(all="ignore"), progress() as show:
        for name in test.roles.predicted:
            show(f"Judging {name}")
            evidence = _gather(name, tally, test, train, scenes, training, Unit(options.unit))
            models[name] = _judge_model(evidence, options)
        differences = compare(tally.plan, {name: tally.sums[TEST, name] for name in models})
    scores = {name: model.scores for name, model in models.items()}
    decision = decide(tally.plan.pricing, scores, differences, training.best, options.domain, Unit(options.currency))
    best = training.best or decision.ranking[0]
    gates = [each.check(scores[best], models[best].verdict) for each in check_options(options)]
    conclusion = models[best].verdict
    if failed := [gate.requirement for gate in gates if not gate.passed and not isinstance(gate.value, str)]:
        conclusion = replace(conclusion, text=f"{conclusion.text} It fails the requirement {listing(failed)}.")
    about = describe(tally, scenes[0], options, training, origin)
    rows = row_counts(tally, training, origin)
    return Result(
        conclusion, about, rows, best, models, differences, decision, gates, "0.2.0", {"worst": options.worst}
    )


def _why_empty(tally: Tally) -> str:
    reasons = [f"{n:,} with {reason}" for reason, n in tally.counts.excluded.items()]
    empty = [name for name, n in tally.counts.uncovered.items() if 0 < n == tally.counts.wanted]
    if empty:
        return f"No row can be judged: {listing(map(repr, empty))} has no usable prediction. Choose with --predicted."
    if tally.totals[TRAIN, "n"]:
        return (
            f"There are training rows but no usable test rows{': ' * bool(reasons)}{listing(reasons)}. Check the split."
        )
    return f"No row can be judged: {listing(reasons) or 'the table has none'}. Check the data and the columns chosen."


def _gather(
    name: str,
    tally: Tally,
    test: Sample,
    train: Sample | None,
    scenes: Sequence[SearchSpace],
    training: Training,
    unit: Unit,
) -> Evidence:
    def scores(part: str, sample: Sample) -> Scores:
        return score_part(name, tally.sums[part, name], sample, tally.largest_miss[part, name])

    sums, on_test = tally.sums[TEST, name], scores(TEST, test)
    on_train = scores(TRAIN, train) if train and (TRAIN, name) in tally.sums else None
    pool = False
    if on_train and on_test.n < POOL_BELOW and not (tally.plan.roles.time or training.cross_validated):
        errors = [each["rmse"].value or 0.0 for each in (on_train, on_test)]
        whole = all(
            (TRAIN, m) in tally.sums and tally.sums[TRAIN, m].n.sum() == tally.totals[TRAIN, "n"] for m in tally.worst
        )
        pool = whole and max(errors) <= GAP * min(errors)
    guesses = baselines(tally, sums)
    return Evidence(name, tally, sums.total(), test, train, scenes[pool], on_test, on_train, guesses, training, unit)


def _judge_model(evidence: Evidence, options: Options) -> ModelResult:
    name, tally, test, scores, fit = evidence.model, evidence.tally, evidence.test, evidence.scores, evidence.fit
    plan, sums, trained = tally.plan, tally.sums[TEST, name], evidence.train_scores
    findings, checks = diagnose(evidence, options.mute)
    ranger, at, margin = None, [], Margin([], reason=_why_no_range(evidence))
    if margin.reason is None:
        ranger = ranges.learn_range(test, name)
        at = ranges.ranges_at(ranger, np.array(options.at), test.predicted(name), scores["mape"].value)
        margin = ranges.margin(test, name, ranger)
    priced = plan.pricing.given and scores["cost"].value is not None
    model = ModelResult(
        metrics=({TRAIN: trained} if trained else {}) | {TEST if plan.roles.split else "all": scores},
        verdict=verdict(evidence, findings, bool(priced or options.tolerance or options.require), options.mute),
        summary=[],
        findings=findings,
        checks=checks,
        gap=train_test_gap(trained["rmse"], scores["rmse"]) if trained else None,
        baselines=evidence.baselines,
        worst=worst_rows(plan, name, tally.worst[name].rows(), options.worst),
        segments={cut.name: segment_table(tally.segments[name, cut.name], cut.edges is not None) for cut in plan.cuts},
        within=shares_within(plan, sums),
        ranges=at,
        margin=margin,
        costs=costs(sums, scores["cost"], evidence.baselines[0]) if priced else None,
        fix=None if evidence.exact or _flexible_and_seen(evidence) else proven_fix(test, name, evidence.unit),
        own_intervals=ranges.own_intervals(plan, name, sums, evidence.unit),
        coefficients=fit.coefficients if fit else None,
        fit=fit,
    )
    model.summary.extend(summarise(model, evidence, options))
    return model


def _flexible_and_seen(evidence: Evidence) -> bool:
    return evidence.training.split == "none" and bool(evidence.fit and evidence.fit.flexible)


def _why_no_range(evidence: Evidence) -> str | None:
    if _flexible_and_seen(evidence):
        return "A flexible model's training errors are too small to give a range. Hold out some rows."
    if evidence.scores.n < ranges.FEWEST_ROWS:
        return f"A range needs at least {ranges.FEWEST_ROWS} judged rows."
    return evidence.scores["rmse"].reason if evidence.scores["rmse"].value is None else None
