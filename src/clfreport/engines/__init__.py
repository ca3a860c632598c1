"""Where the rows live and the queries run."""
