"""Turns a source of predictions into a result: tally, measure, diagnose, and put it in words."""
