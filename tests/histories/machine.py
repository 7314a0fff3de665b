"""The state machine: each action runs commands as a user would, and tells the model what should follow."""

import json
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException
from hypothesis.stateful import initialize

from rezeptwerk.common.files import timestamp, write_document
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.pipeline.context import Context
from rezeptwerk.schemas.tables import RECIPES, REJECTS
from rezeptwerk.warehouse.cache.stages import StageCache
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.histories.commands import PORTAL, Killer, Outcome, run
from tests.histories.dishes import DISHES, Recipe, dishes_in
from tests.histories.invariants import BOOK_URL, USER_TEXT, contents_of
from tests.histories.model import Delivery, Key, Model
from tests.histories.scheduling import ScheduledHome, Stats, action
from tests.histories.site import Site
from tests.support.full_disk import full_disk
from tests.support.loopback_portal import LoopbackPortal

# They spare NLTK, spaCy and FastText, which have nothing to learn from so few recipes, and DuckDB's threads.
SETTINGS = """
build.workers = 1
build.memory_gb = 0.5
compounds.enabled = false
nouns.enabled = false
synonyms.enabled = false
filters.min_count = 2
images.min_side = 16
"""
OVERRIDES = (
    "",
    'not_food = ["Honig", "Reis"]\n',
    '[merge]\n"Sahne" = "Milch"\n"Lauch" = "Zwiebel"\n',
    '[merge]\n"Lauch" = "Zwiebel"\n"Sahne" = "Milch"\n',
    '[rename]\n"Karotte" = "Möhre"\n',
)
NOT_IN_BACKUP = ("cache", "scratch", "locks")
# No history may make one of these fail on a new build. The others measure drift, which a history may cause.
INTEGRITY_CHECKS = {"constraints", "references", "accounting", "leakage", "moved_splits", "moved_labels"}
# The model must know what these did, so after a kill they are repeated. What the others leave stays there.
REPEATED_AFTER_KILL = ("import", "crawl", "retract", "forget", "push", "pull")
BLOCKED = 3
FILE_NAME = "rezepte"

dishes = st.integers(0, DISHES - 1)
picks = st.integers(0, 99)


class Finding(BaseException):
    """Takes a failure past Hypothesis, which would replay it: that is slow, and a kill never falls alike."""


class History(ScheduledHome):
    def __init__(
        self, portal: LoopbackPortal, stats: Stats, gaps: Sequence[int] = (0,), killer: Killer | None = None
    ) -> None:
        """A build costs as much as 30 other steps, so one of the `gaps` lies between two."""
        self.folder = Path(tempfile.mkdtemp(prefix="history-"))
        super().__init__(Home(self.folder / "home"), stats)
        self.home.root.mkdir()
        self.home.settings_file.write_text(SETTINGS)
        self.site, self.gaps, self.killer = Site(portal), gaps, killer
        self.backed_up: Model | None = None
        self.revisions = Counter[int]()
        self.last_source, self.last_dump = "", list[int]()
        self.built_from: object = None

    def teardown(self) -> None:
        if isinstance(error := sys.exception(), Exception) and not isinstance(error, HypothesisException):
            error.add_note("\n".join([*self.trace, f"The home is kept in {self.folder}."]))
            raise Finding from error
        shutil.rmtree(self.folder)

    def command(self, *words: object, codes: tuple[int, ...] = (0,)) -> Outcome | None:
        """None if it was killed, and is not one to be repeated."""
        arguments, name = [*map(str, words)], str(words[0])
        if not (self.killer and self.killer.strikes(name)):
            outcome = run(self.home.root, *arguments)
        elif not (outcome := self.killer.run(self.home.root, *arguments)):
            self.stats.kills[name] += 1
            self.trace.append(f"    killed: {arguments}")
            problems = self.problems() if self.home.exists else []
            is_said = name == "forget" and any("`forget`" in p or "rezeptwerk forget" in p for p in problems)
            assert is_said or not problems, f"after a kill of {arguments}: {problems}"
            if name not in REPEATED_AFTER_KILL:
                return None
            outcome = run(self.home.root, *arguments)
        assert outcome.code in codes, f"{arguments}: {outcome}"
        return outcome

    # Imports

    @initialize(count=st.integers(7, 14), wait=st.integers(0, 3))
    def first_import(self, count: int, wait: int) -> None:
        # Hypothesis starts with the least of every choice, which is one rule over and over.
        assume(count > 7)
        self.next_step["build"] = wait
        self.import_file("buch", list(range(count)))

    @action(
        source=st.sampled_from(["buch", "heft"]),
        dump=st.lists(dishes, min_size=1, max_size=8, unique=True),
        mishap=st.sampled_from([None, "cut", "untitled", "twice"]),
    )
    def import_dump(self, source: str, dump: list[int], mishap: str | None) -> None:
        self.import_file(source, dump, mishap=mishap)

    @action(revised=st.lists(picks, max_size=3), drops=st.booleans())
    def revise(self, revised: list[int], drops: bool) -> None:
        """The last dump again, with some rows changed and perhaps one left out."""
        self.revisions.update(self.last_dump[pick % len(self.last_dump)] for pick in revised)
        self.import_file(self.last_source, self.last_dump[drops:] or self.last_dump)

    @action(source=st.sampled_from(["neu", "buch"]), renumbering=st.sampled_from([0, 1, 64]))
    def rename_source(self, source: str, renumbering: int) -> None:
        """The last dump under another source, with its ids swapped in pairs, or with new ones."""
        self.import_file(source, self.last_dump[::-1], renumbering)

    @action(dump=st.lists(dishes, min_size=1, max_size=5, unique=True))
    def import_namesake(self, dump: list[int]) -> None:
        """Somebody else's file of the usual name, which counts from 1 as they all do."""
        self.import_file(FILE_NAME, dump)

    def import_file(
        self, source: str, dump: list[int], renumbering: int = 0, mishap: str | None = None
    ) -> None:
        """The rows of `heft` have no ids, and share a URL."""
        self.last_source, self.last_dump = source, dump
        recipes, rows = {}, []
        for recipe in (Recipe(dish, self.revisions[dish]) for dish in dump):
            number = len(rows) + 1 if source == FILE_NAME else recipe.dish ^ renumbering
            local_id = recipe.title if source == "heft" else str(number)
            recipes[source, local_id] = recipe
            rows.append(recipe.row(url=BOOK_URL) if source == "heft" else recipe.row(id=local_id))
        lines = [*map(json.dumps, rows)]
        if mishap == "twice":
            lines.insert(0, json.dumps(rows[0] | {"servings": 2}))
        elif mishap:
            lines.insert(1, lines[0][:300] if mishap == "cut" else json.dumps(rows[0] | {"title": ""}))
        (path := self.folder / f"{FILE_NAME}.jsonl").write_text("\n".join(lines) + "\n")
        before = self.raw.batches.numbers()
        arguments = ["import", str(path), *([] if source == FILE_NAME else ["--source", source])]
        keyed = recipes if source == "heft" else self.identified(arguments, recipes)
        self.command(*arguments)
        assert source == "heft" or self.identified(arguments, recipes) == keyed, "a repeat would add recipes"
        self.note_delivery(before, keyed)

    def identified(self, arguments: list[str], proposed: dict[Key, Recipe]) -> dict[Key, Recipe]:
        """The recipes under the ids that a dry run gives them, of which none may be another dish's."""
        rows = map(json.loads, run(self.home.root, *arguments, "--dry-run").out.splitlines())
        keys = {row["title"]: (row["source"], row["source_id"]) for row in rows}
        known, identified = self.model.dishes_by_key(), {}
        for own_key, recipe in proposed.items():
            assert (recipe.title in keys) != (recipe.dish in self.model.forgotten_dishes), recipe
            key = keys.get(recipe.title, own_key)
            if recipe.title in keys:
                assert known.get(key, recipe.dish) == recipe.dish, f"{recipe} would replace {key}"
                assert key == own_key or known.get(own_key) != recipe.dish, f"{recipe} has left {own_key}"
                self.stats.events["rows whose id was another dish's"] += key != own_key
            identified[key if recipe.title in keys else (key[0], recipe.title)] = recipe
        return identified

    def note_delivery(self, batches_before: list[int], offered: dict[Key, Recipe]) -> None:
        recipes = self.model.admitted(offered)
        self.stats.events["forgotten recipes offered again"] += len(offered) - len(recipes)
        if batches := self.raw.batches.numbers()[len(batches_before) :]:
            self.model.deliveries.append(Delivery(batches, recipes))
        assert recipes.items() <= self.model.recipes().items(), "a recipe was delivered, and took no batch"

    # Crawls

    @action(pause=30, posted=st.lists(st.tuples(dishes, st.booleans()), min_size=2, max_size=4))
    def crawl(self, posted: list[tuple[int, bool]]) -> None:
        """After pages were added or revised, some of them as a re-post under another number."""
        for dish, is_repost in posted:
            self.revisions[dish] += dish in self.site.pages and not is_repost
            self.site.post(dish + 100 * is_repost, Recipe(dish, self.revisions[dish]))
        self.crawl_site()

    @action(lambda self: len(self.site.pages) > 1, pause=70, pick=picks, is_reposted=st.booleans())
    def retire(self, pick: int, is_reposted: bool) -> None:
        number = sorted(self.site.pages)[pick % len(self.site.pages)]
        if is_reposted:
            self.site.post(number + 200, self.site.pages[number])
        self.site.remove(number)
        self.crawl_site()

    def crawl_site(self) -> None:
        self.site.portal.publish()
        self.site.portal.log.clear()
        before = self.raw.batches.numbers()
        online = self.model.admitted({(PORTAL, str(n)): recipe for n, recipe in self.site.pages.items()})
        # A site with nothing but forgotten pages looks as if it were down, and then nothing is retired.
        outcome = self.command("crawl", self.site.portal.url, codes=(0,) if online else (0, 1))
        if outcome and outcome.code:
            return
        recipes = {(PORTAL, str(number)): recipe for number, recipe in self.site.fetched().items()}
        for (source, number), recipe in self.model.recipes().items():
            if source == PORTAL and int(number) not in self.site.pages and not recipe.retired:
                recipes[source, number] = replace(recipe, retired=True)
        self.note_delivery(before, recipes)
        assert online.items() <= self.model.recipes().items(), "the crawl has missed a page"

    # Upkeep

    @action(pick=picks)
    def retract(self, pick: int) -> None:
        """Any batch, but mostly the last but one, which the last may have corrected."""
        deliveries = self.model.deliveries
        delivery = deliveries[pick % len(deliveries)] if pick % 3 == 0 else deliveries[-2:][0]
        for batch in delivery.batches:
            self.command("retract", batch)
        delivery.is_retracted = True

    @action(lambda self: self.model.retracted(), pick=picks)
    def undo(self, pick: int) -> None:
        delivery = self.model.retracted()[pick % len(self.model.retracted())]
        for batch in delivery.batches:
            self.command("retract", batch, "--undo")
        delivery.is_retracted = False

    @action(
        lambda self: len(self.model.landed_dishes()) > 6,
        pause=15,
        pick=picks,
        room=st.sampled_from([None, None, None, 0, 1500, 5000]),
    )
    def forget(self, pick: int, room: int | None) -> None:
        """A dish by one of its ids, which its copies must follow. The disk may have little `room`."""
        landed = self.model.landed_dishes()
        doomed = {landed[pick % len(landed)]}
        recipe_ids = {own for own, dish in self.held() if dish in doomed}
        named = min(recipe_ids)
        if room is not None:
            with full_disk(room):
                stopped, cleared = (run(self.home.root, *c) for c in (["forget", named, "--yes"], ["gc"]))
            assert cleared.code == 0, f"`gc` fails on a full disk: {stopped}, {cleared}"
            self.stats.events["forgets on a full disk"] += bool(stopped.code)
        self.command("forget", named, "--yes")
        self.model.forgotten_dishes |= doomed
        self.model.forgotten_ids |= recipe_ids

    def held(self) -> set[tuple[str, int]]:
        """Each id in the raw data, with its dish."""
        rows = (row for part in self.raw.all_parts() for row in self.rows_of(part.path))
        return {(row["recipe_id"], dish) for row in rows for dish in dishes_in(row["title"].encode())}

    @action(keep=st.integers(0, 3), grace=st.sampled_from([0, 24]))
    def gc(self, keep: int, grace: int) -> None:
        self.command("gc", "--keep", keep, "--grace", grace)

    @action(pick=picks, name=st.sampled_from(["notiz.txt", "2025/report.html", "liste.json", ".entwurf.tmp"]))
    def add_user_file(self, pick: int, name: str) -> None:
        """In a folder at the top, or in any."""
        found = self.home.root.glob("[!.]*/" if pick % 2 else "[!.]*/**/")
        # What lies in an unfinished write, under a hidden name, goes with it. `latest/PROFILE` moves.
        folders = [
            self.home.root,
            *sorted(f for f in found if not re.search(r"/\.|^latest/", str(f.relative_to(self.home.root)))),
        ]
        path = folders[(pick // 2 * self.step) % len(folders)] / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(USER_TEXT)
        self.model.user_files.add(path.relative_to(self.home.root).as_posix())

    @action(mirrors=st.booleans())
    def back_up(self, mirrors: bool) -> None:
        """As the runbook says, or carelessly: over the last backup, deleting nothing."""
        if mirrors:
            shutil.rmtree(self.folder / "backup", ignore_errors=True)
        self.copy_home(self.folder / "backup")
        self.backed_up = deepcopy(self.model)

    @action(lambda self: self.backed_up, pause=10, keeps_tombstones=st.booleans())
    def restore(self, keeps_tombstones: bool) -> None:
        """As the runbook says, with or without the lost home's tombstones."""
        assert self.backed_up
        lost, before = self.home.root.rename(self.folder / "lost"), self.model
        shutil.copytree(self.folder / "backup", self.home.root)
        self.model = deepcopy(self.backed_up)
        self.model.user_files = {name for name in self.model.user_files if not name.startswith(NOT_IN_BACKUP)}
        if keeps_tombstones and before.forgotten_ids:
            (self.home.root / "raw/tombstones").mkdir(exist_ok=True)
            for path in (lost / "raw/tombstones").glob("?" * 32 + ".json"):
                shutil.copy(path, self.home.root / "raw/tombstones")
            self.model.forgotten_dishes |= before.forgotten_dishes
            self.model.forgotten_ids |= before.forgotten_ids
        shutil.rmtree(lost)
        if self.forgotten_traces():
            self.stats.events["restores that brought the forgotten back"] += 1
            named = [problem for problem in self.problems() if "rezeptwerk forget" in problem]
            assert named, f"`verify` names no `forget` for {self.forgotten_traces()}"
            self.command(*shlex.split(named[0].split("`")[1])[1:], "--yes")

    def copy_home(self, target: Path) -> None:
        def left_out(folder: str, names: list[str]) -> tuple[str, ...]:
            return NOT_IN_BACKUP if Path(folder) == self.home.root else ()

        shutil.copytree(self.home.root, target, ignore=left_out, dirs_exist_ok=True)

    # Versions

    @action(overrides=st.sampled_from(OVERRIDES))
    def override(self, overrides: str) -> None:
        self.home.overrides_file.write_text(f"format = 1\n{overrides}", encoding="utf-8")

    def build_inputs(self) -> object:
        with suppress(FileNotFoundError):
            return self.model.recipes(), self.home.overrides_file.read_text()
        return self.model.recipes(), None

    def is_build_due(self) -> bool:
        is_time = self.step >= self.next_step["build"]
        return is_time and len(self.model.recipes()) > 3 and self.build_inputs() != self.built_from

    @action(publishes=st.sampled_from([False, True, True]), split_seed=st.integers(1, 3), pick=picks)
    def build(self, publishes: bool, split_seed: int, pick: int) -> None:
        """Another seed would move recipes between the splits, were it not for the split registry."""
        shutil.rmtree(cold := self.folder / "cold", ignore_errors=True)
        self.copy_home(cold)
        has_cache = bool(StageCache(self.home).folders())
        flags = [f"--set=split.seed={split_seed}", *([] if publishes else ["--no-publish"])]
        if not (outcome := self.command("build", *flags, codes=(0, BLOCKED))):
            return
        self.built_from = self.build_inputs()
        self.next_step["build"] += self.gaps[pick % len(self.gaps)]
        version = Version(self.versions.folder / outcome.out.strip())
        verdict = VerdictStore(self.home).read(version.id)
        assert verdict, outcome
        assert INTEGRITY_CHECKS.isdisjoint(finding.check for finding in verdict.having("blocked")), outcome
        leaked = contents_of(version)[1] & self.model.used_for_training
        assert not leaked, f"used for training, and now held out: {leaked}"
        held = [name for table in (RECIPES, REJECTS) for name in version.read(table)["recipe_id"].to_pylist()]
        assert sorted(held) == sorted(self.latest_rows()), "not every recipe is either kept or rejected"
        if has_cache:
            self.stats.events["builds repeated without the cache"] += 1
            assert build_without_cache(Home(cold), split_seed) == version.id, "the cache changes the id"
        if publishes:
            self.stats.events["builds published after training"] += bool(self.model.trained_on)
            if outcome.code:
                self.command("publish", version.id, "--reason", "as expected", codes=(0, BLOCKED))

    def stored_versions(self) -> list[Version]:
        return [version for version in self.versions.all() if not (version.is_withdrawn or version.is_pulled)]

    def other_versions(self) -> list[Version]:
        return [
            version for version in self.stored_versions() if version not in self.versions.latest().values()
        ]

    @action(other_versions, pause=4, pick=picks)
    def publish_late_or_go_back(self, pick: int) -> None:
        """The gate may refuse, but not on the account, and a refusal leaves the verdict as it was."""
        version = _picked(self.other_versions(), pick)
        before = VerdictStore(self.home).read(version.id)
        if outcome := self.command("publish", version.id, codes=(0, BLOCKED)):
            self.stats.events["publications refused" if outcome.code else "publications late or back"] += 1
            assert "accounting:" not in outcome.err, outcome
            assert not (outcome.code and before) or VerdictStore(self.home).read(version.id) == before, (
                outcome
            )

    @action(stored_versions, pick=picks, name=st.sampled_from(["paper", "winter"]))
    def tag(self, pick: int, name: str) -> None:
        self.command("tag", name, _picked(self.stored_versions(), pick).id, "--force")

    @action(stored_versions, pause=40, pick=picks)
    def report(self, pick: int) -> None:
        self.command("report", "--version", _picked(self.stored_versions(), pick).id)

    @action(stored_versions, pause=40, pick=picks)
    def export(self, pick: int) -> None:
        version = _picked(self.stored_versions(), pick)
        shutil.rmtree(out := self.folder / "out", ignore_errors=True)
        if self.command("export", out, "--version", version.id, "--format", "jsonl"):
            exported = dishes_in(b"".join(path.read_bytes() for path in out.rglob("*.jsonl")))
            assert exported >= dishes_in(" ".join(version.read(RECIPES)["title"].to_pylist()).encode())
            assert exported.isdisjoint(self.model.forgotten_dishes), "a forgotten recipe was exported"
            self.model.used_for_training |= contents_of(version)[0]

    def unpublished_versions(self) -> list[Version]:
        published = self.versions.histories().get("default", [])
        return [version for version in self.stored_versions() if version not in published]

    @action(unpublished_versions, pause=10, pick=picks)
    def train_on_unpublished(self, pick: int) -> None:
        """It leaves a run's record and spares the weights, of which no other command knows anything."""
        version = _picked(self.unpublished_versions(), pick)
        record = {"created": timestamp(), "version": version.id, "checksums": {}}
        write_document(self.home.runs / f"{self.step:012}" / "run.json", record, format_version=1)
        self.model.used_for_training |= contents_of(version)[0]


def _picked(versions: list[Version], pick: int) -> Version:
    return versions[pick % len(versions)]


def build_without_cache(home: Home, split_seed: int) -> str:
    """The id that the stages give in a copy of the home. The gate has no part in that."""
    chosen = Context(home.root).settings({"split.seed": split_seed})
    with home.build_lock(chosen.profile):
        return Build.prepare(home, chosen).complete().id
