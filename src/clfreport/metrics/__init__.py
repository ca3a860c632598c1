"""Each metric, defined once."""
