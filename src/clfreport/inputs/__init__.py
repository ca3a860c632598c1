"""From files, tables and arrays to one aligned table."""
