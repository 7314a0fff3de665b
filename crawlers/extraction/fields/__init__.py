"""Turns whatever the markup holds into clean values, with one module for each field of a recipe."""
