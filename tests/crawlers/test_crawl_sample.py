from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from rezeptwerk.app.sample.recipes import sample_recipes
from rezeptwerk.app.sample.server import serve_sample
from rezeptwerk.crawlers.crawl import crawl_portal
from rezeptwerk.schemas.settings.crawl import CrawlSettings


def test_five_portals_at_once_land_every_recipe_of_the_sample(home):
    with serve_sample() as base_urls, ThreadPoolExecutor(5) as pool:
        settings = CrawlSettings(base_urls=base_urls)
        reports = list(pool.map(lambda portal: crawl_portal(home, portal, settings), base_urls))

    assert {report.portal: report.stored for report in reports} == Counter(r.portal for r in sample_recipes())
    assert not any(report.failed or report.pending for report in reports)
