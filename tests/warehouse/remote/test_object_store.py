"""Against a real S3 server."""

import os
import socket
from functools import partial

import pytest

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.remote import versioning
from rezeptwerk.warehouse.remote.object_store import ObjectStore
from tests.support.history import files_naming
from tests.support.s3_server import BUCKET, client_environment, find_program, serve_s3


@pytest.fixture(autouse=True)
def no_other_store(monkeypatch):
    """Whatever a test gets wrong, a client can only reach a closed port of this machine."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name, value in client_environment(f"http://127.0.0.1:{closed.getsockname()[1]}").items():
            monkeypatch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    if not (program := find_program()):
        reason = "needs SeaweedFS: python -m tests.support.s3_server"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with serve_s3(program, tmp_path_factory.mktemp("s3") / "server") as url:
        yield url


@pytest.fixture
def bucket(endpoint, no_other_store, monkeypatch):
    for name, value in client_environment(endpoint).items():
        monkeypatch.setenv(name, value)
    return f"s3://{BUCKET}"


def test_push_pull_train_and_takedown(ok, weeks, other, bucket):
    remote = f"{bucket}/team/data"
    ok("push", remote, "--version", weeks[0].id)
    assert ok("push", f"{remote}/") == ok("pull", remote, home=other) == weeks[1].id
    run = ok("train", "--preset=tiny", "--set=train.max_steps=1", home=other)
    ok("verify", home=other)
    assert ok("push", remote, "--run", run, home=other) == ok("pull", remote, "--run", run) == run
    ok("forget", "test:secret", "--yes")
    ok("push", remote)
    ok("pull", remote, home=other)
    assert files_naming(other, "quixote") == []
    objects = ObjectStore(remote).sizes("objects").keys()
    assert objects & {*weeks[1].manifest["checksums"].values()} == (
        {*weeks[0].manifest["checksums"].values()} & {*weeks[1].manifest["checksums"].values()}
    )


def test_each_refusal_names_its_cause(cli, weeks, other, bucket, monkeypatch):
    assert "holds other files, such as" in cli("push", bucket).err
    assert "nothing has been pushed" in cli("pull", f"{bucket}/empty", home=other).err
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    outcome = cli("pull", f"{bucket}/x", home=other)
    assert (outcome.code, outcome.err.count("\n"), "credentials" in outcome.err) == (1, 1, True)
    assert not other.root.exists()


@pytest.mark.parametrize(
    "url",
    [
        "s3://key:hunter2@bucket/x",
        "s3://bucket/x?secret=hunter2",
        "s3:/bucket/x",
        "s3://",
        "s3://bucket/../x",
        "http://127.0.0.1:1/x",
        "memory://x",
        "simplecache::s3://bucket/x",
        "",
    ],
)
def test_what_is_no_remote_is_refused_and_makes_no_folder(cli, home, tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    for command in ("push", "pull"):
        outcome = cli(command, url)
        assert (outcome.code, "remote" in outcome.err, "hunter2" in outcome.err) == (2, True, False)
    assert list(tmp_path.iterdir()) == []


def versioned(name, **options):
    store = ObjectStore(f"s3://{name}/data")
    store.call_s3("create_bucket", **options)
    store.call_s3("put_bucket_versioning", VersioningConfiguration={"Status": "Enabled"})
    return store


def stored_copies(store, version):
    """Of the version's table of recipes."""
    key = store.key_in_bucket(f"objects/{version.manifest['checksums']['recipes.parquet']}")
    return store.call_s3("list_object_versions", Prefix=key).get("Versions", [])


def test_a_takedown_erases_the_old_versions_and_killed_uploads_of_a_bucket(ok, weeks, other, bucket):
    store = versioned("versioned")
    for version in weeks:
        ok("push", store.url, "--version", version.id)
    store.call_s3("create_multipart_upload", Key=store.key_in_bucket("objects/killed"))
    ok("forget", "test:secret", "--yes")
    ok("push", store.url)
    assert [len(stored_copies(store, version)) for version in weeks] == [1, 0]
    assert not store.call_s3("list_multipart_uploads").get("Uploads")
    ok("pull", store.url, "--version", weeks[0].id, home=other)


def test_an_old_version_that_is_locked_fails_every_push_until_it_is_gone(cli, ok, weeks, bucket):
    store = versioned("locked", ObjectLockEnabledForBucket=True)
    ok("push", store.url)
    [copy] = stored_copies(store, weeks[1])
    hold = partial(store.call_s3, "put_object_legal_hold", Key=copy["Key"], VersionId=copy["VersionId"])
    hold(LegalHold={"Status": "ON"})
    ok("forget", "test:secret", "--yes")
    for _ in range(2):
        outcome = cli("push", store.url)
        assert (outcome.code, copy["Key"] in outcome.err) == (1, True), outcome.err
    hold(LegalHold={"Status": "OFF"})
    ok("push", store.url)
    assert stored_copies(store, weeks[1]) == []


def test_without_the_right_to_list_versions_only_a_bucket_that_has_them_fails(
    cli, ok, weeks, bucket, monkeypatch
):
    def denied(store, prefix):
        raise RezeptwerkError("Access Denied.")

    monkeypatch.setattr(versioning, "_deleted_versions", denied)
    ok("forget", "test:secret", "--yes")
    ok("push", f"{bucket}/plain")
    outcome = cli("push", versioned("unlisted").url)
    assert (outcome.code, "remain there as old versions" in outcome.err) == (1, True)
