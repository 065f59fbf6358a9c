"""Figures, each written once for the page, for files and for the user's own axes."""
