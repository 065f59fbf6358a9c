"""The ways in from Python, one to a file."""
