"""The airflow commands."""
