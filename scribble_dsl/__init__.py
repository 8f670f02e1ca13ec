"""Bandit linear optimisation inside hard convex constraints."""

import lazy_loader

# `__init__.pyi` lists the names. Each is imported on first use, so `--help` waits for none.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
