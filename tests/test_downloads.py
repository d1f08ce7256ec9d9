import hashlib
import lzma
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from sentishift import SentishiftError
from sentishift.data import reviews5
from sentishift.data.sheet import Sheet

CONTENT = b"1 bright screen\n0 loud fan\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder that a loopback server offers in place of the pinned URL."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(reviews5, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setitem(reviews5.SHA256, "laptop_test", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setenv("SENTISHIFT_HOME", str(tmp_path / "home"))
        yield tmp_path
        server.shutdown()


def test_a_part_is_downloaded_once(served):
    (served / "laptop_test.txt").write_bytes(CONTENT)
    assert Sheet.read("reviews5:laptop/test").column("text", None) == ["bright screen", "loud fan"]
    (served / "laptop_test.txt").unlink()
    assert reviews5.fetch("laptop/test").read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(served):
    (served / "laptop_test.txt").write_bytes(b"1 something else\n")
    with pytest.raises(SentishiftError, match="SHA256"):
        reviews5.fetch("laptop/test")
    assert not list((served / "home").rglob("*.txt"))


def test_a_failed_download_names_the_way_round_it(served):
    with pytest.raises(SentishiftError, match=r"404.*SENTISHIFT_DATA"):
        reviews5.fetch("laptop/test")


def test_a_data_folder_replaces_downloads(served, monkeypatch):
    (served / "reviews5").mkdir()
    (served / "reviews5" / "laptop_test.txt.xz").write_bytes(lzma.compress(CONTENT))
    monkeypatch.setenv("SENTISHIFT_DATA", str(served))
    assert Sheet.read("reviews5:laptop/test").column("label", None) == ["1", "0"]
    with pytest.raises(SentishiftError, match=r"neither laptop_train\.txt"):
        reviews5.fetch("laptop/train")
