"""Shards: the files of a version that training reads, and all code that writes and reads them.

`folder.py` describes the format. Which recipes go into which shard is decided by the build's shards stage.
"""
