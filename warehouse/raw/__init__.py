"""The raw store: recipes as they arrived, their batches, quarantined rows, and tombstones.

`store` reads it and `writer` appends to it. Nothing here cleans a recipe.
"""
