"""Imitates the portals, one module each: URLs, listings or sitemaps, and recipe pages with traps."""
