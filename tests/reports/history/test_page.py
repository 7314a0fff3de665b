from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.common.files import write_document
from rezeptwerk.reports.history.weeks import WeekAxis, chart, places
from rezeptwerk.reports.html.charts import BOTTOM, TOP
from rezeptwerk.warehouse.crawl.coverage import Coverage
from rezeptwerk.warehouse.history.store import HistoryStore
from tests.support.corpus import land
from tests.support.history import copy_home, dish
from tests.support.hostile import SCRIPT, SOURCE, hostile  # noqa: F401
from tests.support.pages import open_file
from tests.support.quality import garble, published, published_original, week  # noqa: F401


def show(cli, page):
    open_file(page, Path(cli("history", "--page").out.strip()))


def titles(page, figure):
    return page.locator(f"#{figure} circle title").all_text_contents()


def test_it_links_to_each_report_or_says_why_not(cli, home, page, published):  # noqa: F811
    land(home, [dish("new")])
    second = cli("build", "--workers=1").out.strip()
    land(home, map(garble, week(5)))
    blocked = cli("build", "--workers=1").out.strip()
    cli("retract", 3, "--reason", SCRIPT)
    cli("gc", "--keep=2")
    (home.reports / second / "report.html").unlink()
    show(cli, page)
    assert page.locator(".event .status").all_inner_texts() == [
        "retracted",
        "blocked",
        "import",
        "passed",
        "import",
        "passed",
        "import",
    ]
    assert page.locator(".verdicts a").count() == 3
    assert page.locator(".event", has_text="Batch 3 is left out").locator("q").inner_text() == SCRIPT
    assert "gone: the version was deleted" in page.inner_text(f"#version-{published}")
    assert f"rezeptwerk report --version {second}" in page.inner_text(f"#version-{second}")
    entries = HistoryStore(home).published()
    assert sorted(titles(page, "default-1-recipes")) == sorted(
        f"{name}: {source['recipes']}" for entry in entries for name, source in entry.sources.items()
    )
    assert len(titles(page, "default-1-amounts")) == sum(len(entry.sources) for entry in entries)
    assert "Unknown in all versions" in page.inner_text("#default-1-coverage")
    page.click(f"#version-{blocked} a:first-child")
    assert page.inner_text("#verdict h2") == "Blocked"


def test_after_a_retraction_and_a_passing_build_it_ends_on_the_current_version(cli, home, page, published):  # noqa: F811
    land(home, map(garble, week(5)))
    assert cli("build", "--workers=1").code == 3
    cli("retract", 2)
    assert [cli("build", "--workers=1").out.strip() for _ in range(2)] == [published] * 2
    show(cli, page)
    assert page.locator(".event .status").all_inner_texts()[:3] == ["passed", "retracted", "blocked"]
    assert page.locator(".event:has(.mark)").get_attribute("id") == f"version-{published}"
    assert page.locator(".verdicts a").last.get_attribute("class") == "passed current"
    assert published in page.inner_text("#current-default h2")
    assert (home.reports / page.get_attribute("#current-default a:last-child", "href")).is_file()


def test_a_portal_without_a_total_shows_what_is_found_and_pending(cli, home, page, published, monkeypatch):  # noqa: F811
    portal = Coverage(source="fooby", landed=40, paid=0, pending=110)
    monkeypatch.setattr("rezeptwerk.reports.history.page.read_coverage", lambda home: [portal])
    show(cli, page)
    assert page.locator("#coverage td.number").all_inner_texts() == ["40", "unknown", "110", "unknown"]


def test_a_source_stays_text(cli, home, page, hostile):  # noqa: F811
    copy_home(hostile[0], home)
    show(cli, page)
    assert f"{SOURCE}: 1" in titles(page, "default-1-recipes")
    assert page.locator("script, img, b").count() == 0


def test_two_years_of_many_sources_can_be_read(cli, home, page, published):  # noqa: F811
    [latest] = HistoryStore(home).published()
    usual, ids = latest.sources["fooby"], [f"{n:012x}" for n in range(104)]
    for n, version in enumerate(ids):
        time = datetime.fromisoformat(latest.published) - timedelta(weeks=104 - n)
        found = {"found": 900 + n, "expected": None if n == 50 else 1000}
        sources = {f"portal{k}": usual | found | {"recipes": (n + 1) * 3**k} for k in range(8)}
        times = dict.fromkeys(("checked", "published"), time.isoformat())
        entry = replace(latest, version=version, sources=sources, **times)
        write_document(home.history / f"{version}.json", vars(entry), format_version=1)
    pointer = home.root / "latest" / "default.json"
    pointer.write_text(pointer.read_text().replace('"earlier": []', f'"earlier": {ids}'.replace("'", '"')))
    show(cli, page)
    assert page.locator(".event").count() - 1 == page.locator(".verdicts a").count() == 105
    assert titles(page, "default-1-coverage")[:2] == ["portal7: 94.9%", "portal7: 100.3%"]
    assert "log scale" in page.inner_text("#default-1-recipes")
    assert page.locator("#default-3-recipes").count() == 1


def test_an_empty_home_says_what_to_do(cli, home, page):
    assert (cli("history", "--format=json").out, cli("history", "--page").code) == ("[]\n", 2)
    assert not home.root.exists()
    home.create()
    show(cli, page)
    assert "no version yet" in page.inner_text("main")


def test_times_lie_in_their_week_and_apart():
    monday, sunday, later = places(["2026-01-05T00:00", "2026-01-11T23:59", "2026-01-19T08:00"])
    axis = WeekAxis.spanning([monday, later])
    assert [axis.label(tick) for tick in axis.ticks] == ["5 Jan", "12 Jan", "19 Jan", "26 Jan"]
    assert [each - axis.ticks[0] for each in (monday, sunday, later)] == [0.25, 0.75, 2.5]


@pytest.mark.parametrize("values", [st.integers(0, 10**7), st.floats(0, 1.2).map(lambda x: round(x, 6))])
@given(data=st.data(), is_share=st.booleans())
def test_any_values_fit_their_axis(values, data, is_share):
    row = data.draw(st.lists(values, min_size=1, max_size=5))
    y = chart(WeekAxis.spanning([0]), [0.5] * len(row), {"a": row}, is_share=is_share).plot.y
    assert 0 <= y.ticks[0] <= min(row) <= max(row) <= y.ticks[-1]
    assert 2 <= len(y.ticks) <= 8
    assert (y(y.ticks[0]), y(y.ticks[-1])) == (BOTTOM, TOP)
