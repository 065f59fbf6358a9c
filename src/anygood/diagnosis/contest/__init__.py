"""Tries other predictions against a model's: a challenger, and each remedy."""
