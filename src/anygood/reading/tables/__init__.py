"""Typed tables, which clean and type their blocks on each pass."""
