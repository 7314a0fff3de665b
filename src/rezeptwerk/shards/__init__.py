"""Shards: the files of a version that training reads, and how they are written and read."""
