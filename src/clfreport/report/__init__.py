"""What the report shows and how it words it, as plain data."""
