"""The actions that join a history's home to a neighbour's, through a remote."""

import json
import re
import shlex
from typing import Any

from hypothesis import strategies as st

from rezeptwerk.schemas.tables import VOCABULARY
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.remote.layout import Remote
from rezeptwerk.warehouse.remote.object_store import ObjectStore
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from tests.histories.commands import Outcome, run
from tests.histories.dishes import Recipe
from tests.histories.invariants import contents_of
from tests.histories.machine import BLOCKED, SETTINGS, History, dishes, picks
from tests.histories.scheduling import action

ADVICE = re.compile("`rezeptwerk (forget [^`]*?)(?: --home [^`]*)?`")
REFUSED = 2


class SharingHistory(History):
    """The neighbour has some of the same dishes under ids of its own, and splits them by another seed."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.remote = Remote(ObjectStore(str(self.folder / "remote")))
        self.neighbour = Home(self.folder / "neighbour")
        self.neighbour.root.mkdir()
        self.neighbour.settings_file.write_text(f"{SETTINGS}split.seed = 9\n")
        self.taken_down: set[int] = set()
        """The dishes that the remote has been told to forget."""
        self.shared_for_training: set[str] = set()
        self.shared_labels: dict[str, int] = {}

    @action(lambda self: self.versions.histories(), pause=8)
    def push(self) -> None:
        """Only a forgotten recipe may have it refused."""
        outcome = self.exchange("push")
        assert not outcome.code or "forgotten" in outcome.err, outcome
        self.exchange_again_if_told(outcome, "push")
        self.taken_down |= self.model.forgotten_dishes
        assert not (traces := self.forgotten_traces(self.folder / "remote", self.taken_down)), traces
        if latest := self.versions.latest().get("default"):
            self.note_publication(latest, "pushes")

    @action(lambda self: self.remote.latest(), pause=8)
    def pull(self) -> None:
        outcome = self.exchange("pull")
        assert not outcome.code or "forgotten" in outcome.err, outcome
        self.exchange_again_if_told(outcome, "pull")
        version = Version(self.versions.folder / outcome.out.strip())
        if outcome.out and version.is_pulled and not version.is_withdrawn:
            self.stats.events["versions pulled"] += 1
            self.model.used_for_training |= contents_of(version)[0]

    def exchange(self, command: str) -> Outcome:
        outcome = self.command(command, self.remote.url, codes=(0, REFUSED))
        assert outcome
        return outcome

    def exchange_again_if_told(self, outcome: Outcome, command: str) -> None:
        """A restored home learns from the remote what it had forgotten, and is told to erase that."""
        self.model.forgotten_dishes |= self.taken_down
        if recipe_ids := {each for advice in ADVICE.findall(outcome.err) for each in shlex.split(advice)[1:]}:
            self.stats.events["takedowns learnt from the remote"] += 1
            self.model.forgotten_dishes |= {dish for own, dish in self.held() if own in recipe_ids}
            self.model.forgotten_ids |= recipe_ids
            self.command("forget", *sorted(recipe_ids), "--yes")
            if command == "push":
                self.command(command, self.remote.url)

    @action(
        lambda self: self.remote.latest(),
        pause=20,
        dump=st.lists(dishes, min_size=5, max_size=9, unique=True),
        pick=picks,
    )
    def neighbour_works(self, dump: list[int], pick: int) -> None:
        """It mostly pulls, and then imports, builds and pushes."""

        def neighbour(*arguments: object, codes: tuple[int, ...] = (0,)) -> Outcome:
            outcome = run(self.neighbour.root, *map(str, arguments))
            assert outcome.code in codes, f"the neighbour's {arguments}: {outcome}"
            return outcome

        def exchange(command: str) -> None:
            outcome = neighbour(command, self.remote.url, codes=(0, REFUSED))
            assert not outcome.code or "forgotten" in outcome.err, outcome
            if advice := ADVICE.search(outcome.err):
                neighbour(*shlex.split(advice[1]), "--yes")

        if pick % 4:
            exchange("pull")
        rows = (Recipe(dish, self.revisions[dish]).row(id=str(dish)) for dish in dump)
        (path := self.folder / "nachbar.jsonl").write_text("\n".join(map(json.dumps, rows)))
        neighbour("import", path)
        built = neighbour("build", codes=(0, REFUSED, BLOCKED))
        if built.code == BLOCKED:
            neighbour("publish", built.out.strip(), "--reason", "as expected", codes=(0, BLOCKED))
        if not VersionStore(self.neighbour).histories():
            return
        exchange("push")
        for folder in (self.neighbour.root, self.folder / "remote"):
            assert not (traces := self.forgotten_traces(folder, self.taken_down)), traces
        neighbour("verify")
        if latest := VersionStore(self.neighbour).latest().get("default"):
            self.note_publication(latest, "the neighbour's pushes")

    def note_publication(self, version: Version, event: str) -> None:
        """The remote's latest holds out nothing that an earlier one trained on, and renumbers no label."""
        is_latest = self.remote.latest().get("default") == version.id
        self.stats.events[f"{event} that {'became' if is_latest else 'did not become'} the latest"] += 1
        if not is_latest:
            return
        trained, held_out = contents_of(version)
        assert not (leaked := held_out & self.shared_for_training), f"held out at the remote: {leaked}"
        self.shared_for_training |= trained
        labels = {row["name"]: row["id"] for row in version.read(VOCABULARY).to_pylist()}
        moved = {name for name in labels if self.shared_labels.get(name, labels[name]) != labels[name]}
        assert not moved, f"renumbered at the remote: {moved}"
        self.shared_labels |= labels
