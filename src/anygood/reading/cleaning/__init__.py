"""Finds the rows that are no cases, and labels that may be misspelled."""
