"""The data browser: read-only pages of a version's tables.

`routes` has the addresses, and each other module gathers what one kind of page shows. No text or photo
is kept between requests, so one that is forgotten is gone at once.
"""
