"""Each figure of the report against the same one, worked out in plain Python from the version's rows."""

import json
import re
import statistics
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from types import SimpleNamespace

import pytest

from rezeptwerk.common.messages import percent
from rezeptwerk.schemas.tables import VERSION_TABLES
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import build, land
from tests.support.history import QUICK, dish, photo
from tests.support.quality import published_recipes


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Five sources, with photos, copies, rejects of three stages, and a revised recipe."""
    home = Home(tmp_path_factory.mktemp("figures"))
    raw = [
        replace(each, photos=tuple(photo(home, 10 * n + k) for k in range(n % 4 if n < 30 else 0)))
        for n, each in enumerate(published_recipes())
    ]
    raw += [replace(raw[40], source_id=f"copy{n}") for n in range(2)]
    land(home, [replace(raw[50], title="Früher")])
    land(home, raw)
    version = build(home, *QUICK, "filters.max_ingredients=10")
    report = json.loads((home.reports / version.id / "report.json").read_bytes())
    tables = {table.name: version.read(table).to_pylist() for table in VERSION_TABLES}
    raw = {each.recipe_id: each for each in raw}
    return SimpleNamespace(report=report, analysis=report["analysis"], raw=raw, **tables)


def described(values):
    q1, median, q3 = statistics.quantiles(values, n=4, method="inclusive")
    spread = {"mean": statistics.fmean(values), "deviation": statistics.pstdev(values)}
    return pytest.approx(
        {"min": min(values), "q1": q1, "median": median, "q3": q3, "max": max(values), **spread}, abs=0.0051
    )


def histogram(values):
    return [list(pair) for pair in sorted(Counter(values).items())]


def ranking(counts, length):
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [{"name": name, "uses": uses} for name, uses in ranked[:length]]


def usable_photos(built):
    usable = Counter(row["recipe_id"] for row in built.images if row["status"] in ("ok", "over_cap"))
    return {row["recipe_id"]: usable[row["recipe_id"]] for row in built.recipes}


def test_the_funnel_and_the_rejects(built):
    assert built.report["funnel"] == {
        "raw": len(built.raw),
        "dropped": Counter(row["stage"] for row in built.rejects),
        "kept": len(built.recipes),
        "with_photo": sum(map(bool, usable_photos(built).values())),
        "labels": len(built.vocabulary),
    }
    assert len(built.report["funnel"]["dropped"]) >= 3
    reasons = Counter((row["stage"], row["reason"]) for row in built.rejects)
    assert {(row["stage"], row["reason"]): row["recipes"] for row in built.report["rejects"]} == reasons


def test_the_sources(built):
    photos = usable_photos(built)
    assert len(built.analysis["sources"]) == 5
    for row in built.analysis["sources"]:
        kept = [each for each in built.recipes if each["source"] == row["source"]]
        counts = [photos[each["recipe_id"]] for each in kept]
        assert row == {
            "source": row["source"],
            "raw": sum(each.source == row["source"] for each in built.raw.values()),
            "kept": len(kept),
            **{name: sum(each["split"] == name for each in kept) for name in ("train", "validation", "test")},
            "with_photo": sum(map(bool, counts)),
            "photos": sum(counts),
        }


def test_the_merges_copies_and_unknown_names(built):
    merges = built.report["merges"]
    for row in merges["by_stage"]:
        lines = [each["lines"] for each in built.merges if each["stage"] == row["stage"]]
        assert (row["merges"], row["lines"]) == (len(lines), sum(lines))
    assert sum(row["merges"] for row in merges["by_stage"]) == len(built.merges) > 15
    assert [row["lines"] for row in merges["largest"]] == sorted(row["lines"] for row in built.merges)[
        :-16:-1
    ]
    copies = Counter(row["kept_id"] for row in built.duplicates)
    assert [{"name": row["recipe_id"], "uses": row["copies"]} for row in merges["copies"]] == ranking(
        copies, 5
    )
    unknown = {row["name"]: row["lines"] for row in built.names if not row["known"]}
    shown = built.report["review"]["unknown_names"]
    assert [{"name": row["name"], "uses": row["lines"]} for row in shown] == ranking(unknown, 15)


def test_the_instructions(built):
    shown, lengths = built.analysis["instructions"], [len(each.instructions) for each in built.raw.values()]
    assert shown["characters"] == described(lengths)
    assert shown["histogram"] == histogram(min(length, 10_000) // 200 * 200 for length in lengths)
    for maximum, dropped in shown["dropped_by_maximum"]:
        assert dropped == sum(length > maximum for length in lengths)
    texts = [row["instructions"] for row in built.recipes]
    words = [re.findall(r"[^\W\d_]+", text) for text in texts]
    sentences = [len(re.split(r"[.!?]\s+[A-ZÄÖÜ]|\n", text)) for text in texts]
    assert (shown["sampled"], shown["mean_words"], shown["mean_sentences"]) == pytest.approx(
        (len(texts), statistics.fmean(map(len, words)), statistics.fmean(sentences)), abs=0.051
    )
    uses = Counter(word.lower() for text in words for word in text)
    assert [row["uses"] for row in shown["words"]] == [uses[row["name"].lower()] for row in shown["words"]]


def test_the_lists_say_how_many_of_them_are_rejects(built):
    rejected = [int(row["detail"].split(",")[0]) for row in built.rejects if row["stage"] == "filters"]
    sizes = [len(row["ingredients"]) for row in built.recipes] + rejected
    shown, (q1, _, q3) = (
        built.analysis["ingredients_per_recipe"],
        statistics.quantiles(sizes, n=4, method="inclusive"),
    )
    assert shown["rejected"] == len(rejected) > 0
    assert (shown["statistics"], shown["histogram"]) == (described(sizes), histogram(sizes))
    assert (shown["thesis_fence"], shown["usual_fence"]) == (q1 + 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))


def test_the_minimum_counts(built):
    lines, rarest = {row["name"]: row["lines"] for row in built.names}, {}
    for row in filter(lambda row: row["name"], built.ingredient_lines):
        rarest[row["recipe_id"]] = min(lines[row["name"]], rarest.get(row["recipe_id"], lines[row["name"]]))
    for curve, counts in (("names", lines), ("recipes", rarest)):
        points = built.analysis["min_count"][curve]
        assert len(points) > 5
        assert points == [[least, sum(n >= least for n in counts.values())] for least, _ in points]


def test_the_titles(built):
    titles, shown = [row["title"] for row in built.recipes], built.analysis["titles"]
    assert (shown["distinct"], shown["top"]) == (len(set(titles)), ranking(Counter(titles), 10))
    assert shown["characters"] == described([len(title) for title in titles])
    assert shown["words"] == described([len(title.split()) for title in titles])


def test_the_labels(built):
    uses, shown = (
        Counter(name for row in built.recipes for name in row["ingredients"]),
        built.analysis["names_after"],
    )
    assert (shown["distinct"], shown["top"]) == (len(uses), ranking(uses, 70))
    shares = [so_far / uses.total() for so_far in accumulate(sorted(uses.values(), reverse=True))]
    assert shown["cumulative_share"] == [
        [rank, round(shares[rank - 1], 4)] for rank, _ in shown["cumulative_share"]
    ]
    assert shown["names_for_90_percent"] == sum(share < 0.9 for share in shares) + 1


def test_each_line_with_a_food_counts_once_before_cleaning(built):
    lines = {
        (row["recipe_id"], row["position"]): row["line"] for row in built.ingredient_lines if row["name"]
    }
    assert built.analysis["names_before"]["uses"] == len(lines)
    for row in built.analysis["names_before"]["top"]:
        assert 0 < row["uses"] <= sum(line.endswith(row["name"]) for line in lines.values())


def test_names_before_cleaning_are_as_written_and_not_what_the_lexicon_passes_through(home):
    written = {
        "Paprikaschote(n), rote": ["1 ", "2 ", "½ ", "200 g "],
        "Paprika, rot": ["1-2 ", "1,5 kg "],
        "rote Paprikaschote": ["1 "],
        "Tomaten": ["1 gr. Dose/n ", "400g ", "ca. 3 "],
        "Salz und Pfeffer": ["", "Prise ", "1 Prise(n) "],
        "Mehl Type 405": ["1 1/2 Tassen ", ""],
    }
    lines = [amount + name for name, amounts in written.items() for amount in amounts]
    land(home, [dish(str(n), line, "Für den Teig:") for n, line in enumerate(lines)])
    report = json.loads((home.reports / build(home, *QUICK).id / "report.json").read_bytes())
    assert {row["name"]: row["uses"] for row in report["analysis"]["names_before"]["top"]} == {
        **dict.fromkeys(["Zwiebeln", "Salz"], len(lines)),
        **{name: len(amounts) for name, amounts in written.items()},
    }


def test_the_photos(built):
    counts, shown = list(usable_photos(built).values()), built.analysis["photos"]
    assert shown["statuses"] == ranking(Counter(row["status"] for row in built.images), 10)
    assert (shown["per_recipe"], shown["histogram"]) == (described(counts), histogram(counts))
    assert [{"name": row["recipe_id"], "uses": row["uses"]} for row in shown["most"]] == ranking(
        usable_photos(built), 10
    )
    for recipes, photos in shown["cumulative_share"]:
        first = sorted(counts, reverse=True)[: round(recipes * len(counts))]
        assert photos == round(sum(first) / sum(counts), 4)


def test_only_none_and_all_read_as_0_and_100_percent():
    shares = [0, 0.00002, 0.0002, 0.25, 0.9997, 0.99999, 1]
    assert [*map(percent, shares)] == [
        "0.0%",
        "under 0.01%",
        "0.02%",
        "25.0%",
        "99.97%",
        "over 99.99%",
        "100.0%",
    ]


def test_the_measures_of_each_source(built):
    assert set(built.report["measures"]["sources"]) == {each.source for each in built.raw.values()}
    for source, measures in built.report["measures"]["sources"].items():
        own = [each for each in built.raw.values() if each.source == source]
        values = {
            "amounts": [
                statistics.fmean(any(map(str.isnumeric, line)) for line in r.ingredients)
                for r in own
                if r.ingredients
            ],
            "with_photo": [bool(each.photos) for each in own],
            "with_servings": [bool(each.servings) for each in own],
            "title_chars": [len(each.title) for each in own],
            "lines": [len(each.ingredients) for each in own],
            "text_chars": [len(each.instructions) for each in own],
            "photos": [len(each.photos) for each in own],
        }
        expected = {name: statistics.fmean(each) for name, each in values.items()}
        assert {name: measures[name] for name in values} == pytest.approx(expected, abs=1e-4)
