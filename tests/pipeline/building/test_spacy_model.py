import hashlib
import io
import json
import os
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.pipeline.building.spacy_model import Archive, download, load_tagger, model_folder, model_name
from rezeptwerk.schemas.settings.loading import load_settings


@pytest.fixture
def archive(tmp_path):
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as tar:
        meta = json.dumps({"lang": "de", "name": "toy", "version": "1"}).encode()
        for name, content in (("config.cfg", b""), ("meta.json", meta)):
            member = tarfile.TarInfo(f"package/model/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        sha256 = hashlib.sha256((tmp_path / "model.tar.gz").read_bytes()).hexdigest()
        yield Archive(f"http://127.0.0.1:{server.server_port}/model.tar.gz", sha256)
        server.shutdown()


def test_the_second_source_stands_in_for_the_first(archive, tmp_path):
    download([Archive(archive.url + ".missing", archive.sha256), archive], tmp_path / "cache" / "model")
    assert model_name(tmp_path / "cache" / "model") == "de_toy-1"
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["model"]


def test_a_wrong_checksum_installs_nothing(archive, tmp_path):
    with pytest.raises(RezeptwerkError, match=r"checksum is wrong.*models\.spacy"):
        download([Archive(archive.url, "0" * 64)], tmp_path / "cache" / "model")
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_folder_stands_in_for_the_download(tmp_path, monkeypatch):
    folder = model_folder(load_settings(None, os.environ).models.spacy)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert load_tagger(folder)("rote Zwiebeln")[1].pos_ == "NOUN"
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(InputError, match=r"models\.spacy.*config\.cfg"):
        model_folder(tmp_path)
