"""Reads a page's structured data: JSON-LD, microdata and the state of its scripts."""
