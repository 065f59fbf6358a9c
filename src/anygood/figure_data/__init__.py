"""Computes what the figures draw, while the rows are at hand. Nothing here imports Matplotlib."""
