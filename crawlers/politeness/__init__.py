"""Keeps a crawl polite and safe: robots.txt, reservations against training, pace and addresses."""
