"""A report as an Excel workbook: a summary, and every table in full."""
