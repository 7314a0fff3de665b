from tests.crawlers.crawling import crawl, fetches, fill
from tests.support.loopback_portal import Answer, page_path, photo_path, redirect


def test_each_kind_of_fault_is_retried_as_often_as_it_is_worth_also_under_a_limit(home, portal):
    fill(portal, 6)
    portal.faults["/sitemap.xml"] = [Answer(mishap="reset"), Answer(status=502)]
    portal.answers[page_path(0)] = Answer(status=500)
    portal.answers[page_path(1)] = Answer(status=403)
    portal.answers[page_path(2)] = redirect("/wartung")
    portal.put("/wartung", "Gleich wieder da")
    portal.faults[photo_path(3)] = [Answer(status=500)] * 2

    report = crawl(home, portal, limit=5, retries=2)

    paths = ["/sitemap.xml", *map(page_path, range(6)), photo_path(3)]
    assert [len(portal.asked(path)) for path in paths] == [3, 3, 1, 2, 1, 1, 0, 3]
    assert (report.stored, report.failed, report.pending) == (2, 3, 1)
    assert fetches(home, portal)[photo_path(3)]["status"] == "ok"
