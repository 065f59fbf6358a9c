"""The search for patterns in a model's errors."""
