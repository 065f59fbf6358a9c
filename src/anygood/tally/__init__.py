"""Batches of rows become small sums and bounded samples, which add."""
