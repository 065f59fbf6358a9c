"""The search for patterns in a model's errors. `search.py` states the method, and is the place to start reading."""
