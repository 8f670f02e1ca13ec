"""How kernels are compiled, cached and linked to LAPACK."""
