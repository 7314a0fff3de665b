"""The upkeep commands."""
