"""Crawls recipe portals and turns their pages into raw recipes.

Files that users bring belong in `importing`, and what a crawl stores belongs in `warehouse.crawl`.
"""
