"""Stores what a crawl keeps: each URL's status, the crawl log and the pages.

Requests belong in `crawlers`.
"""
