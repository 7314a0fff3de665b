import json
from dataclasses import replace

import pytest

from rezeptwerk.model.evaluation.evaluate import Evaluation
from rezeptwerk.model.record import RunRecord
from rezeptwerk.reports.html.charts import BOTTOM, TOP, Axis
from rezeptwerk.reports.score_tables import headline
from rezeptwerk.warehouse.runs import RunStore
from tests.model.conftest import _one_thread  # noqa: F401
from tests.model.support import add_version, samples
from tests.support.pages import open_file

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_report_shows_the_scores_the_analyses_and_the_recipes(cli, home, run, page):
    validation = samples("validation", 2)
    validation[0] = replace(validation[0], title=MARKUP, ingredients=[MARKUP], instructions=MARKUP)
    add_version(home, "aa11aa11aa11", train=samples("train", 6), validation=validation)
    outcome = cli("evaluate", run, "--sample", 6, "--format", "json")
    scores, report = json.loads(outcome.out), RunStore(home).resolve(run).report("validation")
    assert str(report) in outcome.err
    open_file(page, report)

    def cells(section, name):
        return page.locator(f"#{section} tr", has_text=name).first.locator("td").all_inner_texts()

    _, model, frequency, _, _, thesis, _ = cells("scores", "Ingredients: F1")
    low, high = scores["intervals"]["model"]["f1"]
    assert model.split() == ["87.50", f"{low:.2f}", "to", f"{high:.2f}"]
    assert (float(frequency.split()[0]), thesis) == (scores["baselines"]["frequency"]["f1"], "38.62")
    assert "other data" in page.locator("#scores thead").inner_text()
    assert page.locator("#training polyline").count() == 4
    for key, shown in zip(
        ("f1", "rouge2"), page.locator("#headline span:nth-child(even)").all(), strict=True
    ):
        best = max(baseline[key] for baseline in scores["baselines"].values())
        assert shown.locator("b").inner_text() == f"{scores['model'][key] - best:+.2f}"
    assert cells("ingredients", "Tomate") == ["Tomate", "6", "1", "2", "50.0%", "100.0%", "66.7%"]
    assert page.locator("#decoding td:first-child").all_inner_texts() == [
        *("predicted", "true", "none"),
        *("greedy", "beam 2", "beam 3", "beam 5", "beam 5, reranked"),
    ]
    assert "On 6 of the 8 recipes" in page.locator("#decoding").inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [160] * 8
    worst = page.locator("#worst details").first
    worst.locator("summary").click()
    assert worst.locator("h4").all_inner_texts() == [f"True: {MARKUP}", "Predicted: Tomatensuppe"]


def test_a_loss_to_the_stronger_baseline_leads_and_one_epoch_shows(cli, home, run, page, monkeypatch):
    add_version(home, "aa11aa11aa11", train=samples("train", 6), validation=samples("validation", 2)[:7])
    folder = RunStore(home).resolve(run)
    record = RunRecord.read(folder.path)
    first = {"history": record.history[:1], "best_epochs": dict.fromkeys(record.best_epochs, 1)}
    record.model_copy(update=first).write(folder.path)
    scored = Evaluation.scores

    def losing(evaluation):
        scores = scored(evaluation)
        scores["model"]["f1"] = 50.0
        scores["baselines"]["frequency"]["f1"], scores["baselines"]["nearest"]["f1"] = 35.26, 60.0
        scores["baselines"]["retrieval"]["f1"] = 30.0
        return scores

    monkeypatch.setattr(Evaluation, "scores", losing)
    assert cli("evaluate", run, "--sample", 2).code == 0
    open_file(page, folder.report("validation"))
    assert "-10.00 against the nearest-photo baseline" in " ".join(page.inner_text("#headline").split())
    assert headline(folder.scores("validation")) == (
        "F1 50.00: -10.00 against the nearest-photo baseline, +14.74 against the frequency baseline, "
        "+20.00 against the retrieval baseline"
    )
    assert page.locator("#training circle").count() == 4
    assert [page.locator(f"#{name} details").count() for name in ("best", "worst")] == [4, 3]


@pytest.mark.parametrize("losses", [[3.0], [21.4, 24.9], [0.001, 0.002], [0.3, 412]])
def test_any_losses_fit_their_axis(losses):
    axis = Axis.around(losses)
    assert 2 <= len(axis.ticks) <= 8
    assert all(TOP <= axis(loss) <= BOTTOM for loss in losses)
