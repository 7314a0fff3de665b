import pytest

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.settings.running import AirflowSettings
from tests.crawlers.crawling import crawl, fill, recipes
from tests.support.loopback_portal import Answer, page_path


def test_a_crawl_that_runs_out_of_time_lands_what_it_has_and_the_next_goes_on(home, portal, capfd):
    fill(portal, 4)
    portal.faults[page_path(3)] = [Answer(mishap="hang")]

    report = crawl(home, portal, max_hours=10 / 3600)

    assert (report.stored, report.pending, report.failed) == (3, 1, 0)
    assert set(recipes(home)) == {"0", "1", "2"}
    assert "time budget" in capfd.readouterr().err

    assert crawl(home, portal, max_hours=1).stored == 1
    assert portal.asked("/rezept/") == [page_path(3)]


def test_a_budget_in_which_nothing_was_read_is_a_failure(home, portal):
    portal.answers["/robots.txt"] = Answer(mishap="hang")

    with pytest.raises(RezeptwerkError, match="used up, and nothing could be read"):
        crawl(home, portal, max_hours=1 / 3600)


@pytest.mark.parametrize(("crawl_hours", "budget"), [(None, 9), (2, 2), (50, 9)])
def test_the_budget_ends_before_airflow_ends_the_task(crawl_hours, budget):
    assert AirflowSettings(timeout_hours=10, crawl_hours=crawl_hours).crawl_budget_hours == budget
