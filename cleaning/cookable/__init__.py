"""Checks whether a recipe can be cooked as it stands. The model's drafts are chosen and scored by this."""
