"""The config: its schema, how it is loaded, and the rules between settings."""
