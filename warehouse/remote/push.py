"""Sends a version or a run: its files, then the record that lists them, then the pointers to that."""

import logging
from collections.abc import Set

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import timestamp
from rezeptwerk.common.messages import printable
from rezeptwerk.warehouse.export.records import PUSH, ExportRecord, list_exports, record_export
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.tombstones import Tombstones, forget_command
from rezeptwerk.warehouse.remote.contents import MANIFEST, run_contents, version_contents
from rezeptwerk.warehouse.remote.documents import RemoteVersion
from rezeptwerk.warehouse.remote.layout import Remote
from rezeptwerk.warehouse.remote.takedown import mentions, take_down, without_rendered_report
from rezeptwerk.warehouse.remote.transfer import upload_missing
from rezeptwerk.warehouse.runs import Run
from rezeptwerk.warehouse.versions.intact import require_intact
from rezeptwerk.warehouse.versions.membership import MEMBER_TABLES, recipes_in_version
from rezeptwerk.warehouse.versions.store import Version, VersionStore

log = logging.getLogger(__name__)


def push_version(home: Home, remote: Remote, version: Version, forgotten: Set[str], *, force: bool) -> None:
    """Upload a version, and move the tags and `latest`. It must hold none of the `forgotten` recipes."""
    record, local = version_contents(home, version)
    require_intact(version, (table.name for table in MEMBER_TABLES))
    _require_clean(remote, version, {*forgotten, *Tombstones(home).learnt().copies})
    if (report := record.report.get("report.json")) and mentions(local.paths[report].read_bytes(), forgotten):
        record = without_rendered_report(record)
    stored = remote.version(version.id)
    if not (stored and version.is_pulled):
        record_export(home, ExportRecord(version.id, PUSH, remote.url, timestamp()))
    if not _stays(remote, stored, version, record):
        paths = {blob: local.paths[blob] for blob in record.blobs}
        upload_missing(remote, paths)
        if record != stored:
            remote.write_version(record)
            # Until now no record has needed these files, so another home's takedown may have deleted some.
            upload_missing(remote, paths)
    # That home may also have forgotten one of this version's recipes meanwhile.
    if since := take_down(remote) - forgotten:
        _require_clean(remote, version, since)
    _write_tags(home, remote, version, force=force)
    _write_latest(home, remote, version, force=force)


def push_run(remote: Remote, run: Run) -> None:
    record, local = run_contents(run)
    upload_missing(remote, local.paths)
    stored = remote.run(run.id)
    if stored:
        # Another home may have scored it on a further split.
        record.files = stored.files | record.files
    if record != stored:
        remote.write_run(run.id, record)
        upload_missing(remote, local.paths)


def _require_clean(remote: Remote, version: Version, forgotten: Set[str]) -> None:
    if held := recipes_in_version(version, forgotten):
        remedy = "Run `pull`" if version.is_pulled else f"Run `{printable(forget_command(held))}` and `build`"
        raise InputError(
            f"Version {version.id} holds a recipe that was forgotten at {remote.url}. {remedy} first."
        )


def _stays(remote: Remote, stored: RemoteVersion | None, version: Version, own: RemoteVersion) -> bool:
    """Tell whether to keep the remote's copy of the version instead of replacing it.

    A complete copy is replaced only by the home that built it, which may have a later verdict. Another home
    that builds the same version writes the same rows into different bytes.
    """
    if stored is None or (stored.files.get(MANIFEST) == own.files[MANIFEST] and not version.is_pulled):
        return False
    return not remote.missing(stored.blobs)


def _write_tags(home: Home, remote: Remote, version: Version, *, force: bool) -> None:
    """Copy the version's tags. An existing tag moves only between versions that this home built and sent."""
    sent = {each.version for each in list_exports(home) if (each.kind, each.path) == (PUSH, remote.url)}
    for name in (name for name, tagged in VersionStore(home).tags().items() if tagged == version):
        before = remote.tagged(name)
        if force or before is None or (before in sent and not version.is_pulled):
            remote.tag(name, version.id)
        elif before != version.id:
            log.warning(
                "Warning: at %s the tag %s stays on %s. `push --force` moves it.", remote.url, name, before
            )


def _write_latest(home: Home, remote: Remote, version: Version, *, force: bool) -> None:
    store, profile = VersionStore(home), version.settings.profile
    if store.latest().get(profile) != version:
        return
    # A home publishes a pulled version when it arrives, which says nothing about its age.
    published = version.manifest["created"] if version.is_pulled else store.pointer(profile)["published"]
    before = remote.latest().get(profile, version.id)
    if not force and (objection := _why_not_follow(store, before, version)):
        log.warning("Warning: the latest version at %s stays %s. %s", remote.url, before, objection)
        return
    remote.publish(profile, version.id, timestamp() if force else published)
    if (latest := remote.latest()[profile]) != version.id:
        log.warning("The latest version at %s stays %s, which was published later.", remote.url, latest)


def _why_not_follow(store: VersionStore, before: str, version: Version) -> str | None:
    """Return why the version must not follow the remote's latest, or None if it may.

    Others may have trained on that latest version, so its successor must keep its splits and label ids.
    """
    profile = version.settings.profile
    if not version.settings.split.carry or before in (each.id for each in store.histories()[profile]):
        return None
    if before not in store.registered_ids(profile):
        return "This home does not know its splits. Run `pull` and `build`, and push again, or give --force."
    if store.pointer(profile).get("is_ahead"):
        return (
            "This home has registered other versions' splits since its last build. Run `build`, and push "
            "again."
        )
    if before in store.pointer(profile).get("contradicted", ()):
        return "This home has other label ids, or has built with --fresh. Use another remote, or --force."
    return None
