"""Compares the markup with the visible page, and takes from the page what the markup lacks."""
