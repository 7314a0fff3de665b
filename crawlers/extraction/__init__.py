"""Extracts the recipe from the bytes of a page. Start reading at `page.extract_recipe`.

`markup` reads the structured data, `shown` what a reader sees, `reconcile` compares the two, and
`fields` makes clean values of either. The importer shares `decoding` and `fields`. Nothing here fetches or
stores. What holds for one portal belongs in `crawlers.portals`, and what an ingredient line means in
`cleaning`.
"""
