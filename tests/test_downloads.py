import hashlib
import lzma
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from sentishift import SentishiftError
from sentishift.data import public
from sentishift.data.sheet import Sheet

CONTENT = b"1 bright screen\n0 loud fan\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder that a loopback server offers in place of the pinned URL."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/laptop_test.txt"
        pin = f"reviews5/laptop_test.txt {hashlib.sha256(CONTENT).hexdigest()} {url}"
        (tmp_path / "pins").write_text(f"{pin}\n{pin.replace('_test', '_train')}\n")
        monkeypatch.setattr(public, "PINS", tmp_path / "pins")
        monkeypatch.setenv("SENTISHIFT_HOME", str(tmp_path / "home"))
        yield tmp_path
        server.shutdown()


def test_a_part_is_downloaded_once(served):
    (served / "laptop_test.txt").write_bytes(CONTENT)
    assert Sheet.read("reviews5:laptop/test").column("text", None) == ["bright screen", "loud fan"]
    (served / "laptop_test.txt").unlink()
    assert public.local_path("reviews5:laptop/test").read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(served):
    (served / "laptop_test.txt").write_bytes(b"1 something else\n")
    with pytest.raises(SentishiftError, match="SHA256"):
        public.local_path("reviews5:laptop/test")
    assert not list((served / "home").rglob("*.txt"))


def test_a_failed_download_names_the_way_round_it(served):
    with pytest.raises(SentishiftError, match=r"404.*SENTISHIFT_DATA"):
        public.local_path("reviews5:laptop/test")


def test_a_data_folder_replaces_downloads(served, monkeypatch):
    (served / "reviews5").mkdir()
    (served / "reviews5" / "laptop_test.txt.xz").write_bytes(lzma.compress(CONTENT))
    monkeypatch.setenv("SENTISHIFT_DATA", str(served))
    assert Sheet.read("reviews5:laptop/test").column("label", None) == ["1", "0"]
    with pytest.raises(SentishiftError, match=r"neither laptop_train\.txt"):
        public.local_path("reviews5:laptop/train")


@pytest.mark.parametrize("name", public.SETS)
def test_each_sets_example_is_pinned_and_other_parts_are_refused(name, tmp_path, monkeypatch):
    monkeypatch.setenv("SENTISHIFT_DATA", str(tmp_path))
    with pytest.raises(SentishiftError, match="holds neither"):
        public.local_path(f"{name}:{public.SETS[name][1]}")
    with pytest.raises(SentishiftError, match="no such part"):
        public.local_path(f"{name}:../nothing")
