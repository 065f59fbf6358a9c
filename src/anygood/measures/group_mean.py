"""The simple rule of groups that have no order in time: each group's own mean."""

from dataclasses import replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.hashing import fingerprint
from anygood.measures.baselines import FAIR_COVERAGE, BlockLosses, contest
from anygood.measures.sample import Sample
from anygood.result import Baseline
from anygood.tally.simple_rules import SimpleRule

# A label with this many rows on average is one that will come again.
LARGE_GROUP = 20


def group_mean_baseline(test: Sample, train: Sample | None, model: str) -> Baseline | None:
    """Use the group's training rows. Without any, use its other judged rows, which a new group would not have."""
    roles = test.roles
    if roles.time or not roles.clusters or (train and not all(train.rows[name].count() for name in roles.clusters)):
        return None
    whose = f"each {roles.clusters[0]}'s" if len(roles.clusters) == 1 else "each group's"
    name, text = (
        ("group mean", f"{whose} own known average") if train else ("others", f"the average of {whose} other rows")
    )
    guess = _means(test, train)
    if (known := np.isfinite(guess)).mean() < FAIR_COVERAGE:
        return None
    # Small groups, and those with one actual value, are cases such as patients, which are new in use.
    if not train and (_mean_size(test) < LARGE_GROUP or np.allclose(guess[known], test.actual[known], atol=0)):
        return None
    pairs, weight, loss = test.pairs(model), test.weight * known, test.plan.loss
    sums = BlockLosses(
        n=test.by_block(test.stands_for * known),
        weight=test.by_block(weight),
        theirs=test.by_block(weight * loss(pairs.predicting(np.where(known, guess, pairs.predicted)))),
        ours=test.by_block(weight * loss(pairs)),
    )
    found = contest(SimpleRule(name, text, name), test.plan, sums, level=float(np.median(test.actual)))
    return replace(found, fair=train is not None, gain=replace(found.gain, approximate=not test.complete))


def _mean_size(test: Sample) -> float:
    return test.total_rows / test.rows.n_unique(test.roles.clusters)


def _means(test: Sample, train: Sample | None) -> Array:
    """Give each judged row's guess, or NaN."""
    source, clusters = train or test, test.roles.clusters
    keys = pl.DataFrame({"key": fingerprint(test.rows, clusters)})
    rows = {"key": fingerprint(source.rows, clusters), "sum": source.weight * source.actual, "weight": source.weight}
    groups = pl.DataFrame(rows).group_by("key").agg(pl.all().sum(), pl.len())
    sums, weights, sizes = keys.join(groups, on="key", how="left", maintain_order="left").drop("key").to_numpy().T
    if train:
        return np.asarray(sums / weights)
    return np.where(sizes > 1, (sums - test.weight * test.actual) / (weights - test.weight), np.nan)
