"""Plain access to files and DuckDB. Nothing here knows what a recipe or a version is."""
