"""From constraints to a set with an interior, a barrier and a centre."""
