"""Tells our files from a user's in the folders of versions and reports. A user's file is never deleted."""

from pathlib import Path

from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.leftovers import finished_files
from rezeptwerk.warehouse.versions.store import VERSION_GLOB, Version, VersionStore

RENDERED_REPORTS = ("report.html", "report.json")
# The verdict is last, since it marks the folder as ours once the version is gone.
VERDICT_FILES = ("override.json", "verdict.json")


def report_folders(home: Home) -> list[Path]:
    """List the versions' report folders, but no user's folder that looks like an id, as `202512261200`."""
    versions = VersionStore(home).folder
    return [
        folder
        for folder in sorted(home.reports.glob(f"{VERSION_GLOB}/"))
        if (versions / folder.name).is_dir() or (folder / "verdict.json").exists()
    ]


def report_files(folder: Path) -> list[Path]:
    """List what to delete: the whole folder, or only our files if it holds others too."""
    own = [folder / name for name in (*RENDERED_REPORTS, *VERDICT_FILES) if (folder / name).exists()]
    return [folder] if set(finished_files(folder)) <= set(own) else own


def data_files(version: Version) -> list[Path]:
    """List the files that the version was written with, except its manifest and split registry."""
    paths = (version.path / name for name in version.manifest["checksums"])
    return [path for path in paths if path != version.registry_file]


def foreign_files(version: Version) -> list[Path]:
    own = {*data_files(version), version.manifest_file, version.registry_file}
    own |= {version.withdrawal_file, version.pull_file}
    return [path for path in finished_files(version.path) if path not in own]
