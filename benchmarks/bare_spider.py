"""The peer of `crawl_speed`: Scrapy as it comes, with our extraction. It stores nothing and prints a count.

python -m benchmarks.bare_spider URL [--photos]
"""

import sys
from collections.abc import Iterator

from scrapy import Request
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.spiders import SitemapSpider

from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipe

SETTINGS = {
    "LOG_LEVEL": "ERROR",
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DOWNLOAD_DELAY": 0,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


class BareSpider(SitemapSpider):
    name = "bare"
    wants_photos = False
    recipes = 0

    def parse(self, response: Response) -> Iterator[Request]:
        try:
            recipe = extract_recipe(response.body, response.url, portal="kochbar")
        except NoRecipeError:
            return
        self.recipes += 1
        if self.wants_photos:
            yield from (Request(url, self.drop) for url in recipe.images)

    def drop(self, response: Response) -> None:
        """A photo is fetched and not kept."""


if __name__ == "__main__":
    process = AsyncCrawlerProcess(SETTINGS)
    crawler = process.create_crawler(BareSpider)
    process.crawl(crawler, sitemap_urls=[f"{sys.argv[1]}/sitemap.xml"], wants_photos="--photos" in sys.argv)
    process.start()
    print(crawler.spider.recipes)
