"""Measurements against the textbook learner. Run `python -m benchmarks --help`."""
