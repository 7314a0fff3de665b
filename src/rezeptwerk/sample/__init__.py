"""Holds the embedded sample: synthetic recipes, drawn photos, and five portals on loopback to serve them."""
