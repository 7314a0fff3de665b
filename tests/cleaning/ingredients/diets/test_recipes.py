"""A recipe's diet from its lines, through a build."""

import pytest

from rezeptwerk.warehouse.home import Home
from tests.support.corpus import build, land, recipe, rows

DIETS = {
    "1 Zwiebel(n), fein gehackt": "vegan",
    "1 Dose Tomaten, gehackte": "vegan",
    "1 Bund Petersilie, gewiegt": "vegan",
    "200 g Brokkoli, wilder": "vegan",
    "100 g Käse, mit Rinde": "vegetarian",
    "200 g Tofu oder Gehacktes": None,
    "1 l Gemüsebrühe oder Hühnerbrühe": None,
    "250 ml Milch (Haferdrink)": "vegan",
    "250 ml Milch oder Haferdrink": "vegetarian",
    "200 ml Sahne, vegan": "vegan",
    "2 Chorizo, vegan": "vegan",
    "Fett für die Form": "vegan",
    "100 g Schokotröpfchen, zartbitter": "vegan",
    "100 g Schokotröpfchen": "vegetarian",
    "250 ml Vanillepudding (Soja-Vanillepudding)": "vegan",
    "30 g Sojaproteinpulver": "vegan",
    "1 EL Schmalz": "meat",
    "3 Blatt Gelatine": "meat",
    "1 EL Fischsauce": "pescetarian",
    "1 EL Sojasauce oder Fischsauce": None,
    "Sardellen und 2 EL Öl (von den Sardellen)": "pescetarian",
    "1 Dose Thunfisch z.B. Thunfisch-Filets": "pescetarian",
    "1 Quarzolini": None,
    "Speck und Quarzolini": "meat",
}


@pytest.fixture(scope="module")
def diets(tmp_path_factory):
    home = Home.open(tmp_path_factory.mktemp("home"))
    home.create()
    land(home, [recipe(f"r{number}", [line, "Salz"]) for number, line in enumerate(DIETS)])
    version = build(
        home,
        "duplicates.enabled=false",
        "checks.leakage=warn",
        "filters.min_count=1",
        "filters.min_ingredients=1",
    )
    found = dict(rows(home, version, "SELECT source_id, diet FROM recipes"))
    return {line: found[f"r{number}"] for number, line in enumerate(DIETS)}


@pytest.mark.parametrize("line", DIETS)
def test_a_line_decides_the_diet(diets, line):
    assert diets[line] == DIETS[line]
