"""Finds a portal's recipe URLs. It imports no Scrapy and sends no request, so it can be run in a simulation.

`sitemaps` and `links` read what was fetched, `pager` finds a listing's next page, `strategies` chooses the
next listings, and `discovery` joins them to the crawl's queue. A listing is a paged list of links to recipes,
and a seed is a word to search for or a listing to read.
"""
