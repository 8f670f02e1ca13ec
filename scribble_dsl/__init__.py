"""Bandit linear optimisation inside hard convex constraints."""
