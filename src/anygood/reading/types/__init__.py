"""Decides how each column is written, and turns its cells into values."""
