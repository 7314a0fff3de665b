"""Erases what a bucket keeps of deleted files: their old versions, and the parts of unfinished uploads."""

import logging
from collections import defaultdict
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.messages import counted
from rezeptwerk.warehouse.remote.object_store import ObjectStore

log = logging.getLogger(__name__)


def purge_deleted(store: ObjectStore, folder: str, *, probe: str) -> None:
    """Leave nothing of the files that were deleted in a folder of an S3 bucket, or fail and say what remains.

    `probe` is the key of a small file that may be written again, to learn whether the bucket has versioning.
    """
    if not store.url.startswith("s3:"):
        return
    prefix = store.key_in_bucket(f"{folder}/")
    try:
        deleted = _deleted_versions(store, prefix)
    except RezeptwerkError as error:
        # Listing versions takes a right of its own, which a bucket without versioning does not need.
        written = store.call_s3("put_object", Key=store.key_in_bucket(probe), Body=store.read(probe))
        if "VersionId" in written:
            raise RezeptwerkError(
                f"{store.url} has versioning, so the deleted files in {folder}/ remain there as old "
                f"versions, with forgotten recipes. Allow s3:ListBucketVersions, and push again. ({error})"
            ) from error
        deleted = {}
    remaining = {key: cause for key, versions in deleted.items() if (cause := _erase(store, key, versions))}
    if remaining:
        raise RezeptwerkError(
            f"Old versions of {counted(len(remaining), 'deleted file')} remain in {store.url}, and may hold "
            f"forgotten recipes: {', '.join(sorted(remaining))}. Allow s3:DeleteObjectVersion or lift their "
            f"lock, and push again. ({remaining[min(remaining)]})"
        )
    try:
        for upload in store.call_s3("list_multipart_uploads", Prefix=prefix).get("Uploads", ()):
            store.call_s3("abort_multipart_upload", Key=upload["Key"], UploadId=upload["UploadId"])
    except RezeptwerkError as error:
        log.warning("Warning: parts of killed uploads may remain, which nobody can read: %s", error)


def require_purged(store: ObjectStore, folder: str) -> None:
    """Fail after deleting files in a bucket that is not S3, since only S3 can be asked for old versions."""
    if not store.folder and not store.url.startswith("s3:"):
        raise RezeptwerkError(
            f"The files with forgotten recipes are deleted in {store.url}, but with versioning or soft "
            f"delete they remain there as old versions. Erase those under {folder}/ yourself, then "
            "push again."
        )


def _deleted_versions(store: ObjectStore, prefix: str) -> dict[str, list[str]]:
    """Return the version ids of each key that is now deleted, with its delete markers last."""
    versions: list[dict[str, Any]] = []
    markers: list[dict[str, Any]] = []
    position: dict[str, str] = {}
    while True:
        page = store.call_s3("list_object_versions", Prefix=prefix, **position)
        versions += page.get("Versions", ())
        markers += page.get("DeleteMarkers", ())
        if not page["IsTruncated"]:
            break
        position = {"KeyMarker": page["NextKeyMarker"], "VersionIdMarker": page["NextVersionIdMarker"]}
    present, found = {version["Key"] for version in versions if version["IsLatest"]}, defaultdict(list)
    for version in (*versions, *markers):
        if version["Key"] not in present:
            found[version["Key"]].append(version["VersionId"])
    return found


def _erase(store: ObjectStore, key: str, versions: list[str]) -> RezeptwerkError | None:
    """Delete a key's versions.

    It stops at the first error, since deleting the marker would restore the file.
    """
    try:
        for version in versions:
            store.call_s3("delete_object", Key=key, VersionId=version)
    except RezeptwerkError as error:
        return error
    return None
