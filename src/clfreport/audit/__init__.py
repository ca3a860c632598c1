"""Gates, history and provenance."""
