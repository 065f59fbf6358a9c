"""Brings two tables together, and turns a column for each period into rows."""
