"""The lineage commands."""
