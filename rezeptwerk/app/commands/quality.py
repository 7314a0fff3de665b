"""The quality commands."""
