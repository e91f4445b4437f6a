"""Networks and their plans in SQLite or PostgreSQL, as documents that the store does not read."""
