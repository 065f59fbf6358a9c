"""What is measured: per-row terms, losses, and the metrics that are formulas over their sums."""
