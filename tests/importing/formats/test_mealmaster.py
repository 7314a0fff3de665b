import pytest

MEALMASTER = """Hallo, hier ist das Rezept.

---------- Recipe via Meal-Master (tm) v8.02

      Title: Grießschnitten
 Categories: Süßes, Kinder
      Yield: 4 Portionen

    1/2 l  Milch                               1 pn Salz
  1 1/2 tb Zucker, am besten                        Öl
           -brauner

MMMMM--------------------------SOSSE--------------------------
      2 md Äpfel

  Den Grieß in der Milch
  quellen lassen.

  2 Stunden kühlen, und in Öl braten.

  Recipe by: Erna77
  aus Bremen

-----
Grüße, Erna77
"""
REZKONV = """========== REZKONV-Rezept - RezkonvSuite v1.4

     Titel: Grießschnitten
Kategorien: Süßes, Kinder
     Menge: 4 Portionen

    1/2 l          Milch
  1 1/2 EL         Zucker, am besten
                   -- brauner
      1 Prise      Salz
                   Öl

============================ SOSSE ============================
      2 mittelgroße Äpfel

============================ QUELLE ============================
                   Erna77
                   -- Erfasst *RK* 04.03.2001 von
                   -- Erna77

Den Grieß in der Milch
quellen lassen.

2 Stunden kühlen, und in Öl braten.

:Erfasser  : Erna77

=====
"""


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "cp850"])
@pytest.mark.parametrize("text", [MEALMASTER, REZKONV], ids=["MealMaster", "Rezkonv"])
def test_a_recipe_lands_without_the_people_who_passed_it_on(read, text, encoding):
    (row,) = read("r.txt", text.replace("\n", "\r\n").encode(encoding)).rows
    assert (row["title"], row["categories"], row["servings"]) == ("Grießschnitten", ["Süßes", "Kinder"], 4)
    lines = ["1/2 l Milch", "1 1/2 EL Zucker, am besten brauner", "1 Prise Salz", "Öl", "2 mittelgroße Äpfel"]
    assert (row["ingredients"], row["ingredient_groups"]) == (lines, [None] * 4 + ["SOSSE"])
    assert (
        row["instructions"] == "Den Grieß in der Milch quellen lassen.\n2 Stunden kühlen, und in Öl braten."
    )


@pytest.mark.parametrize("heading", ["ERFASST *RK* AM 04.03.01 VON", "NACH EINEM REZEPT VON", "Source"])
def test_a_name_below_a_heading_is_no_ingredient(read, heading):
    (row,) = read("r.rk", REZKONV.replace("QUELLE", heading)).rows
    assert "Erna77" not in str(row)


def test_a_heading_among_the_lines_and_a_step_that_starts_with_a_number(read):
    step = "2 Äpfel in der Pfanne langsam und unter Rühren goldbraun braten."
    lines = f"      1 x  Belag:\n    1/2 l  ;Wasser\n\n     {step}\n"
    (row,) = read("r.mmf", f"MMMMM----- Meal-Master\nTitle: Mus\n\n{lines}MMMMM\n").rows
    assert (row["ingredients"], row["ingredient_groups"], row["instructions"]) == (
        ["1/2 l Wasser"],
        ["Belag"],
        step,
    )


def test_a_recipe_that_is_cut_off_is_set_aside(read):
    result = read("r.rk", REZKONV + REZKONV[:300])
    assert (len(result.rows), "line 29: the recipe has no end mark" in result.problem) == (1, True)
