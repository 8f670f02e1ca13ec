"""Cone families: their sympy definitions, and the kernels generated from them."""
