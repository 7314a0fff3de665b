"""A summary of each version's results, kept after `gc` and `forget` delete it. It quotes no recipe."""
