"""Lands recipes from the files that users bring, and accounts for every row that does not land.

`files` finds the files, `formats` turns each into rows, `fields` turns a row into a recipe, and `importer`
writes the batch. `apps` is the table of known exports. Saved pages are read by `crawlers.extraction`, as a
crawl reads them. Nothing here uses the network, parses an ingredient line or judges a recipe: that is for
`crawlers` and `cleaning`.
"""
