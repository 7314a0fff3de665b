import random

from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.cleaning.ingredients.readers import RecipeReader
from rezeptwerk.cleaning.ingredients.readings import READING, ReadingCache

LINES = ["200 g Mehl", "Butter oder", "oder Margarine", "Für den Teig:", "Salz und", "2 Peperoni", "", "oder"]


def test_a_remembered_line_still_follows_its_neighbours_and_its_region():
    lexicon, chance = OverridesFile().lexicon(), random.Random(1)
    cache, reader = ReadingCache(lexicon), RecipeReader(lexicon)
    phrase, alternatives = map(READING.get_field_index, ("phrase", "alternatives"))
    for _ in range(300):
        lines, region = chance.choices(LINES, k=chance.randrange(5)), chance.choice(["de", "ch"])
        readings, headings = cache.read(lines, ["given"] * len(lines), region)
        parsed = reader.read(lines, region)
        assert headings == [line.heading or "given" for line in parsed]
        assert [[(row[phrase], row[alternatives]) for row in rows if row[phrase]] for rows in readings] == [
            [(food.name, food.alternatives) for food in line.mentions] for line in parsed
        ]
