"""The verifier of barriers, and validation against cvxpy."""
