"""Holds the Scrapy spider. What is special to a site belongs in `crawlers/portals`."""
