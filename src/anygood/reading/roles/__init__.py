"""Decides what each column is for."""
