"""Imports recipes from users' files. A row *lands* in the raw store, or is reported with the reason.

`files` finds the files, and `formats` turns each into rows. `layouts` says which column holds which field,
by the usual names, the table in `apps` or the user's `--map`. `fields` turns a row into a recipe and checks
it, and `importer` writes the batch. A file that fits no layout is refused, with the options from `advice`.

Saved pages are read by `crawlers.extraction`, as a crawl reads them. Nothing here uses the network or
parses an ingredient line: that is for `crawlers` and `cleaning`.
"""
