"""The list of stages, and what runs them through the cache into a version and through the gate."""
