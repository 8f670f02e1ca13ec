"""Where losses come from."""
