"""Reads the visible text of a page, and finds the ingredients and steps among its lines."""
