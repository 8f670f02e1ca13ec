"""Compiled `ask` and `tell` kernels, one file a learner, and the loop over them."""
