"""What a command, a DAG and a Python caller all start from: a home, its settings and its versions."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rezeptwerk.schemas.settings.root import Settings
    from rezeptwerk.warehouse.home import Home
    from rezeptwerk.warehouse.versions.store import Version, VersionStore

DEFAULT_HOME = Path("rezeptwerk-data")


@dataclass(frozen=True)
class Context:
    root: Path
    assignments: tuple[str, ...] = ()
    locks: ExitStack | None = None
    """A stack that holds the locks until the caller is done. Without it, no lock is taken."""

    @classmethod
    def from_environment(cls) -> "Context":
        return cls(Path(os.environ.get("REZEPTWERK_HOME") or DEFAULT_HOME))

    @cached_property
    def home(self) -> "Home":
        from rezeptwerk.warehouse.home import Home

        return Home.open(self.root)

    def settings(self, flags: dict[str, object] | None = None) -> "Settings":
        """Load the settings, with the `--set` arguments and those of a command's flags that were given."""
        from rezeptwerk.schemas.settings.loading import load_settings

        given = [f"{key}={value}" for key, value in (flags or {}).items() if value is not None]
        return load_settings(self.home.settings_file, os.environ, [*self.assignments, *given])

    def versions(self) -> "VersionStore":
        """Return the version store. `gc` and `forget` delete nothing from it until `locks` is closed."""
        from rezeptwerk.warehouse.versions.store import VersionStore

        if self.locks:
            self.locks.enter_context(self.home.shared_lock("versions"))
        return VersionStore(self.home)

    def version(self, reference: str | None, settings: "Settings") -> "Version":
        return self.versions().resolve(reference, settings.profile)

    def optional_version(self, reference: str | None, settings: "Settings") -> "Version | None":
        """Find a version as `version` does, but return None if none is named and the home has none."""
        store = self.versions()
        return (
            store.default(settings.profile)
            if reference is None
            else store.resolve(reference, settings.profile)
        )
