"""A result as strict JSON, and back."""
