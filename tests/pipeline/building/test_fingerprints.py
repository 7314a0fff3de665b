"""Which edits of the code run a stage again."""

import json
import re

import pytest

from rezeptwerk.cleaning.stages import STAGE_MODULES
from tests.support.corpus import land
from tests.support.edited import EditedPackage
from tests.support.history import QUICK, dish, photo

BUILD = ["build", "--no-publish", *(f"--set={assignment}" for assignment in QUICK)]
CHECKSUMS = """
import json
from rezeptwerk.pipeline.building.fingerprints import code_checksum, word_lists_checksum
from rezeptwerk.cleaning.stages import STAGE_MODULES
stages = {name: code_checksum(module) for name, module in STAGE_MODULES.items()}
print(json.dumps(stages | {"lists": word_lists_checksum()}))
"""


@pytest.fixture
def package(tmp_path):
    return EditedPackage(tmp_path)


def test_rewording_reruns_no_stage_and_no_old_photo(package, home, cli):
    land(home, [dish(name, photos=(photo(home, n),)) for n, name in enumerate("abc")])
    first = cli(*BUILD).out.strip()
    package.replace("schemas/tables.py", "The recipe's page.", "Where it was found.")
    package.replace("cleaning/images/tables.py", "A photo's name in the store.", "Its checksum.")
    package.replace("schemas/settings/data.py", "Shorter instructions are", "A shorter text is")
    package.replace("schemas/table.py", "How a table is declared", "Declares a table")
    package.replace(
        "cleaning/images/decoding.py", "\ndef check_photo(", "\n# A comment.\n\n\ndef check_photo("
    )
    package.replace("cleaning/ingredients/lexicon/words/links.txt", "# Words that", "# The words that")
    out, err = package.run(home, build=BUILD)
    assert out["build"] == first
    assert re.findall(r"^(\w+) +cached", err["build"], re.M)[: len(STAGE_MODULES)] == list(STAGE_MODULES)
    # The next week lists the photos anew, and the list of the old ones must come out the same.
    land(home, [dish("d", photos=(photo(home, 9),))])
    package.run(home, build=BUILD)
    assert len(list(home.root.glob("cache/stages/images.check_photos/*"))) == 2


def test_an_edit_that_can_change_a_result_reaches_its_stages_and_no_others(package):
    checksums = json.loads(package.python(CHECKSUMS))

    def changed_by(*edit):
        before = dict(checksums)
        package.replace(*edit)
        checksums.update(json.loads(package.python(CHECKSUMS)))
        return {name for name in checksums if checksums[name] != before[name]}

    assert changed_by("cleaning/images/same_picture.py", "BITS = 24", "BITS = 25") == {"images", "duplicates"}
    column = 'Column("spicy", FLAG, "New.", nullable=True),'
    with_column = changed_by("schemas/tables.py", "DETAILS = (", f"DETAILS = ({column}")
    assert with_column >= {"text", "parse"}
    assert with_column.isdisjoint({"stems", "typos"})
    assert changed_by("schemas/settings/data.py", "PositiveInt = 2411", "PositiveInt = 2412") == {"nouns"}
    assert changed_by("cleaning/ingredients/lexicon/products/nuts.tsv", "Mandelsplitter", "Splitter") == {
        "lists"
    }
    late_import = "\ndef late():\n    from rezeptwerk.cleaning.text import language\n\ndef _describe("
    assert changed_by("cleaning/dataset/split.py", "\ndef _describe(", late_import) == {
        "filters",
        "split",
    }
    assert changed_by("cleaning/text/language.py", "\ndef ", "\nMORE = 1\ndef ") == {
        "text",
        "filters",
        "split",
    }
