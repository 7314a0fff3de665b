"""Runs one crawl from start to end: its process, the order of its requests, and the landing of its pages."""
