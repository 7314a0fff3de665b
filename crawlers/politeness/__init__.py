"""Keeps a crawl polite and safe: robots.txt, reservations against training, the pace, and allowed
addresses."""
