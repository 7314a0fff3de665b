"""Small tools that any package may use: errors, safe writes, progress bars and the like.

Nothing here knows a table, a setting or a home.
"""
