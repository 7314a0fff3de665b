"""The writer: a language model that writes a whole recipe from a list of ingredient names.

It sees no pixels, so it learns from every training recipe, with or without a photo. Which names it is given
for a photo, and which of its drafts is shown, is decided in `inference`.
"""
