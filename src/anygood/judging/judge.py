"""From a tally to a result."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from anygood import __version__
from anygood.diagnosis.change import Reference
from anygood.diagnosis.checks import diagnose
from anygood.diagnosis.drivers import drivers
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES, unpredicted
from anygood.diagnosis.patterns.search_space import SearchSpace
from anygood.diagnosis.setbacks import setbacks
from anygood.errors import InputError
from anygood.formatting import Unit, listing, percent
from anygood.judging.about import Origin, describe, row_counts
from anygood.judging.forecasts import AllSeries
from anygood.judging.gather import gather
from anygood.judging.margins import flexible_and_seen, margins
from anygood.judging.provenance import recorded
from anygood.judging.shown import shown_columns
from anygood.judging.summary import summarise
from anygood.measures.breakdown import segment_table, worst_rows
from anygood.measures.comparison import DOMAINS, compare, decide
from anygood.measures.costs import costs
from anygood.measures.fix import proven_fix
from anygood.measures.gates import Requirement
from anygood.measures.levels import LevelScores
from anygood.measures.own_intervals import own_intervals, quantile_scores
from anygood.measures.ranking_power import tenths
from anygood.measures.sample import Sample
from anygood.measures.scores import shares_within, train_test_gap
from anygood.measures.series_scores import series_won
from anygood.measures.value_added import value_added
from anygood.options import Options, one_of
from anygood.progress import progress
from anygood.result import Decision, Driver, Fix, Headroom, ModelResult, Result
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.tally import Tally
from anygood.training import Training

# A fix stands if the headroom is at least this share of what it saved.
BORNE_OUT = 0.5


def check_options(options: Options) -> None:
    """Refuse what can be refused before any row is read."""
    for code in options.mute:
        one_of(code, list(RULES), "--mute")
    if options.domain is not None:
        one_of(options.domain, list(DOMAINS), "--domain")
    for text in options.require:
        Requirement.parse(text)


def samples_of(tally: Tally) -> tuple[Sample, Sample | None]:
    if not tally.rows[TEST]:
        raise InputError(_why_empty(tally))
    test, train = Sample.of(tally, TEST), Sample.of(tally, TRAIN) if tally.rows[TRAIN] else None
    return test, train if train and train.rows.height else None


def _why_empty(tally: Tally) -> str:
    reasons = listing(f"{n:,} with {reason}" for reason, n in tally.counts.excluded.items())
    if empty := [name for name, n in tally.counts.uncovered.items() if 0 < n == tally.counts.wanted]:
        return f"No row can be judged: {listing(map(repr, empty))} has no usable prediction. Choose with --predicted."
    if tally.rows[TRAIN]:
        return f"There are training rows but no usable test rows{f': {reasons}' if reasons else ''}. Check the split."
    return f"No row can be judged: {reasons or 'the table has none'}. Check the data and the columns chosen."


def judge(
    tally: Tally,
    series: AllSeries,
    test: Sample,
    train: Sample | None,
    options: Options,
    training: Training,
    origin: Origin,
    reference: Reference | None,
) -> Result:
    plan, space = tally.plan, SearchSpace(test, None, known=bool(training.fits))
    models = {}
    with np.errstate(all="ignore"), progress() as show:
        _check_decider(tally, options)
        levels = [LevelScores.of(each, each.table(tally.totals[each.name]), plan) for each in plan.levels]
        by_series = series.losses()
        won = series_won(by_series) if by_series else {}
        for evidence in gather(tally, series, space, train, training, Unit(options.unit), reference):
            show(f"Judging {(name := evidence.model)}")
            totals = {each.level.name: each.scores[name] for each in levels}
            models[name] = replace(
                _judge_model(tally, evidence, options, origin), totals=totals, series_won=won.get(name)
            )
        differences = compare(plan, {name: tally.sums[TEST, name] for name in models}, by_series)
    scores = {name: model.scores for name, model in models.items()}
    counted = len(next(iter(by_series.values()))) if by_series else 0
    decision = decide(plan, scores, differences, training.best, options.domain, Unit(options.currency), counted)
    decision = _owning_up(decision, models)
    best = training.best or decision.ranking[0]
    result = Result(
        verdict=models[best].verdict,
        about=describe(tally, space, options, training, origin),
        rows=row_counts(tally, training, origin),
        best=best,
        models=models,
        comparison=differences,
        decision=decision,
        gates=[],
        version=__version__,
        options=recorded(options, test.rows.columns),
        levels=[each.decision(plan, best, scores) for each in levels],
        change=models[best].change,
    )
    return _gated(result, [Requirement.parse(text) for text in options.require])


def _gated(result: Result, requirements: list[Requirement]) -> Result:
    """Add the gates, and have the verdict say which models fail them."""
    failed: dict[str, list[str]] = {}
    for each in requirements:
        for name in each.candidates(result):
            if not each.check_model(result.models[name]).passed:
                failed.setdefault(name, []).append(each.text)
    models = {name: replace(model, failed=failed.get(name, [])) for name, model in result.models.items()}
    text = result.verdict.text
    # The verdict already says its own level.
    on_level = [each.text for each in requirements if each.name == "verdict"]
    if own := [each for each in failed.pop(result.best, []) if each not in on_level]:
        text += f" It fails the requirement {listing(own)}."
    if failed:
        broken = listing(dict.fromkeys(each for texts in failed.values() for each in texts))
        text += f" Of the other models, {listing(failed)} {'fail' if len(failed) > 1 else 'fails'} {broken}."
    gates = [each.check(result) for each in requirements]
    return replace(result, verdict=replace(result.verdict, text=text), models=models, gates=gates)


def _check_decider(tally: Tally, options: Options) -> None:
    plan = tally.plan
    for model in plan.roles.predicted:
        sums = tally.sums[TEST, model]
        if options.metric and (reason := plan.loss.metric.undefined(sums.total())):
            raise InputError(f"--metric {options.metric} cannot judge {model!r}. {reason} Choose another metric.")
        if plan.current and not sums[plan.current.contest(plan.loss).n].any():
            raise InputError(f"The baseline {plan.roles.current!r} has no number on any judged row. Check --baseline.")


def _owning_up(decision: Decision, models: dict[str, ModelResult]) -> Decision:
    """A model that skips rows gets no win until that has been said."""
    first = decision.ranking[0]
    skipped = next((each for each in models[first].findings if each.code == unpredicted.RULE.code), None)
    if not (decision.text and skipped):
        return decision
    caveat = f"{first} skips {percent(skipped.evidence['share'])} of the rows, so only the others are compared."
    return replace(decision, text=f"{caveat} {decision.text}")


def _drivers(evidence: Evidence, options: Options, origin: Origin) -> list[Driver]:
    """A model may refuse rows whose cells do not go together, and then has none."""
    if not (probes := evidence.training.probes.get(evidence.model)) or not probes[0].features:
        return []
    with suppress(InputError):
        return drivers(
            evidence.test, evidence.model, evidence.loss, probes, options.undo or np.asarray, origin.personal
        )
    return []


def _fix(evidence: Evidence, room: Headroom | None) -> Fix | None:
    """The challenger tries the same move on all the rows. A saving that it does not bear out was one half's luck."""
    if evidence.exact or flexible_and_seen(evidence):
        return None
    fix = proven_fix(evidence.test, evidence.model, evidence.unit)
    if fix and room and (evidence.cost is None or evidence.cost == evidence.loss):
        return fix if (room.gain.value or 0) >= BORNE_OUT * (fix.saving.value or 0) else None
    return fix


def _judge_model(tally: Tally, evidence: Evidence, options: Options, origin: Origin) -> ModelResult:
    name, scores, trained, fit = evidence.model, evidence.scores, evidence.train_scores, evidence.fit
    plan, sums = tally.plan, tally.sums[TEST, name]
    priced = None
    if plan.cost and scores["cost"].value is not None:
        priced = costs(plan.cost, sums.total(), scores["cost"], plan.rules[0])
    diagnosis = diagnose(evidence, options.mute, has_standard=bool(priced or options.tolerance or options.require))
    at, margin = margins(evidence, diagnosis.findings, options.at, origin.personal)
    shown = shown_columns(plan.roles, diagnosis.findings, options, evidence.test.rows.columns, origin.personal)
    amounts = evidence.test.never_negative and evidence.level is None
    series = evidence.by_series if plan.roles.group else []
    model = ModelResult(
        metrics=({TRAIN: trained} if trained else {}) | {TEST if plan.roles.split else "all": scores},
        verdict=diagnosis.verdict,
        conclusion=diagnosis.conclusion,
        summary=[],
        answers=diagnosis.answers,
        headroom=diagnosis.headroom,
        findings=diagnosis.findings,
        checks=diagnosis.checks,
        gap=train_test_gap(trained["rmse"], scores["rmse"]) if trained else None,
        baselines=evidence.baselines,
        worst=worst_rows(plan, name, tally.selections.worst[name].rows(), options.worst, shown),
        segments={
            each.name: segment_table(plan, tally.segments[name, each.name], each.edges is not None, amounts)
            for each in plan.segmenters
        },
        within=shares_within(plan, sums),
        ranges=at,
        margin=margin,
        costs=priced,
        fix=_fix(evidence, diagnosis.headroom),
        own_intervals=own_intervals(plan, name, sums, evidence.unit),
        coefficients=fit.coefficients if fit else None,
        fit=fit,
        series=series,
        drivers=_drivers(evidence, options, origin),
        quantiles=quantile_scores(plan, name, sums),
        tenths=tenths(evidence.test, name) if amounts else [],
        value_added=value_added(plan, sums, series),
        change=evidence.change,
        setbacks=setbacks(evidence),
    )
    return replace(model, summary=list(summarise(model, evidence, options)))
