"""Imitates the portals, one module each: their URLs, listings or sitemaps, and recipe pages with their
traps."""
