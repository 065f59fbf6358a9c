"""Scores, intervals, baselines, cost, ranges and comparisons, all from a tally."""
