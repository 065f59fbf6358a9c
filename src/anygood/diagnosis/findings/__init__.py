"""One file for each finding. Each takes the evidence, and returns its finding or None."""
