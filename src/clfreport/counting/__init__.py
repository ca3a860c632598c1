"""The queries that turn the aligned table into counts and sums."""
