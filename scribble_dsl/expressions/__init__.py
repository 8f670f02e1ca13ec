"""One expression graph, which every front end builds and the geometry lowers."""
