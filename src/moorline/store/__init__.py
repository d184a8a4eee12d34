"""SQL storage for SQLite and PostgreSQL."""
