import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from ballvision import BallvisionError
from ballvision.data import download
from ballvision.data.duplicates import alike, thumbnail
from ballvision.data.video import recording


def test_info_describes_a_set_and_lists_every_problem(cli, tmp_path, shoot, victims):
    noisy = cv2.add(
        victims.image, np.random.default_rng(0).integers(9, size=(480, 640, 3), dtype=np.uint8)
    )
    for name, image, text in [
        ("train/a", victims.image, "0 .5 .5 .1 .1\n1 .2 .2 .05 .05"),
        ("train/b", shoot("black").image, "0 .5\n0 9 9 9 9"),
        ("train/c", victims.image, None),
        ("val/d", noisy, "0 .5 .5 .2 .1"),
        ("test/e", shoot("silver", "black", sideways=0.01).image, ""),
    ]:
        (path := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(f"{path}.jpg", image)
        if text is not None:
            path.with_suffix(".txt").write_text(text)
    (tmp_path / "set/classes.txt").write_text("silver\nblack")
    result = cli("data", "info", "set", "--json")
    (found,) = result.lines
    assert (found["formats"], found["photos"], found["unlabelled"]) == (["yolo"], 4, 1)
    assert found["labels"] == {"black": 1, "silver": 2}
    assert [found["ball_sizes"][key] for key in ("min", "median", "max")] == [32, 64, 128]
    assert found["near_duplicates"] == [{"train": "train/a.jpg", "val": "val/d.jpg"}]
    assert [problem["file"] for problem in found["problems"]] == ["set/train/b.txt"] * 2
    assert result.returncode == 1
    assert (
        "labels: alive 2\n"
        in cli("data", "info", "set", "--pick", "alive", "--rename", "silver=alive").stdout
    )
    assert "b.txt, line 1" in cli("data", "convert", "set", "new").stderr
    assert not (tmp_path / "new").exists()


def test_capture_skips_frames_in_which_nothing_moved(cli, tmp_path, shoot):
    with recording(tmp_path / "drive.mp4", 10) as add:
        for sideways in (0, 0.02, 0, 0.04):
            for _ in range(10):
                add(shoot("black", size=(160, 120), sideways=sideways).image)
    assert (
        "Saved 3 photos and skipped 5"
        in cli("data", "capture", "new", "--camera", "drive.mp4").stdout
    )
    cli("data", "capture", "new", "--camera", "drive.mp4", "--count", 2)
    assert sorted(len(list(run.iterdir())) for run in (tmp_path / "new").iterdir()) == [2, 3]


def test_a_ball_as_bright_as_its_field_makes_a_new_picture():
    field = np.full((480, 640, 3), (40, 200, 60), np.uint8)
    ball = cv2.circle(field.copy(), (99, 99), 25, (0, 115, 240), -1)
    assert alike(thumbnail(field), np.array([thumbnail(ball), thumbnail(field + 6)])).tolist() == [
        False,
        True,
    ]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A set of three files, on loopback."""
    (served := tmp_path / "mirror/toy").mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=served.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        address, rows = f"http://127.0.0.1:{server.server_port}", ["file\turl\tsha256"]
        for name in "abc":
            (served / name).write_text(name)
            rows.append(
                f"{name}\t{address}/toy/{name}\t{hashlib.sha256(name.encode()).hexdigest()}"
            )
        (tmp_path / "manifests/toy").mkdir(parents=True)
        (tmp_path / "manifests/toy/files.tsv").write_text("\n".join(rows))
        monkeypatch.setattr(download, "MANIFESTS", tmp_path / "manifests")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield address
        server.shutdown()


@pytest.mark.parametrize("source", ["manifest", "folder", "address"])
def test_fetch_checks_resumes_and_loses_nothing(tmp_path, server, source):
    mirror = {"manifest": None, "folder": str(tmp_path / "mirror"), "address": server}[source]
    (tmp_path / "mirror/toy/c").write_text("damaged")
    with pytest.raises(BallvisionError, match="toy/c: its checksum"):
        list(download.fetch("toy", out := tmp_path / "out", mirror))
    assert sorted(path.name for path in (out / "toy").iterdir()) == ["a", "b", "files.tsv"]

    (tmp_path / "mirror/toy/c").write_text("c")
    (out / "toy/b").write_text("edited")
    assert list(download.fetch("toy", out, mirror)) == [False, True, True]
    assert [path.read_text() for path in sorted(out.glob("toy/b*"))] == ["b", "edited"]
    shutil.rmtree(tmp_path / "mirror/toy")
    assert not any(download.fetch("toy", out, mirror))


def test_fetch_shows_the_licence_and_names_what_the_mirror_lacks(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    result = cli("data", "fetch", "soccer-omni", "--mirror", "empty")
    assert "licence: CC BY 4.0" in result.stdout
    assert (result.returncode, "empty/soccer-omni/" in result.stderr) == (1, True)
    assert "is missing" in cli("evaluate", "data/raw/soccer-omni").stderr


def test_every_public_set_has_a_manifest_of_pinned_files():
    assert {path.name for path in download.MANIFESTS.iterdir()} == set(download.PUBLIC_SETS)
    for name in download.PUBLIC_SETS:
        rows = download.listed_files(name)
        assert rows and all(
            row["url"].startswith("https://") and len(row["sha256"]) == 64 for row in rows
        )
