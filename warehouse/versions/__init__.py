"""Writes, names, finds and publishes versions, and keeps their split registry and check results."""
