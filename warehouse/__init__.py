"""The only code that knows the layout of a data home: how data is stored, checked, queried and deleted.

Fetching pages belongs to `crawlers`, and cleaning recipes to `cleaning`.
"""
