"""Estimates the weight of each ingredient line and the nutrients of foods and recipes.

`recipes.Estimator` is the entry point. It weighs lines with `grams` and looks foods up in `foods`, which
joins the model-written tables in `data/` with a user's overrides and a user's copy of BLS (`bls`).
Calories that a source states never enter here.
"""
