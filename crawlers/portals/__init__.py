r"""Declares the portals, one module each, with all that is special to them. None imports Scrapy.

A site with schema.org recipes can be crawled by settings alone (`crawl.sites`). Make it a portal when its
recipes need the site's own ids, or its pages a rule:

1. Write `crawlers/portals/NAME.py` with a `PORTAL`. `portal.py` explains each field.

       from rezeptwerk.crawlers.portals.portal import Portal

       PORTAL = Portal(
           name="topfgucker",
           host="www.topfgucker.example",
           recipe_paths=(r"/gericht/(\d+)/[^/]+",),
           listings=("/gerichte",),
       )

2. Add the line `"NAME",` to `MODULES` in `registry.py`. The command line, the DAG and imports now know it.
3. Run `rezeptwerk crawl NAME --check`. If a field is missing, add a `page_rule`, as `fooby.py` does.
"""
