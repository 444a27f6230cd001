import json
import os
import pty
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

import ballvision
from ballvision.cli.app import app
from ballvision.core.geometry import box_iou
from ballvision.data.video import Video, recording


@pytest.fixture
def video(tmp_path, victims):
    writer = cv2.VideoWriter(
        str(tmp_path / "run.AVI"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480)
    )
    for _ in range(12):
        writer.write(victims.image)
    writer.release()
    return tmp_path / "run.AVI"


def test_json_equals_the_python_result(cli, photo, victims):
    result = cli("detect", photo.name, "--model", "rescue", "--json")
    balls = ballvision.load("rescue")(victims.image).records()
    assert result.lines == [
        {"source": "clean.png", "frame": 0, "width": 640, "height": 480, "balls": balls}
    ]
    assert [list(ball) for ball in balls] == [
        ["label", "confidence", "xyxy", "center", "radius"]
    ] * 2
    assert (result.returncode, result.stderr) == (0, "")


def test_a_large_jpeg_is_reported_in_its_own_pixels(cli, tmp_path, victims):
    cv2.imwrite(str(tmp_path / "big.jpg"), cv2.resize(victims.image, None, fx=6, fy=6))
    (line,) = cli("detect", "big.jpg", "-m", "rescue", "--json", "--save", "out").lines
    boxes = np.array([ball["xyxy"] for ball in line["balls"]])
    assert box_iou(victims.truth.xyxy * 6, boxes).max(axis=1).min() > 0.8
    assert (line["width"], line["height"]) == (3840, 2880)
    assert cv2.imread(str(tmp_path / "out/big.annotated.jpg")).shape == (2880, 3840, 3)


def test_bad_files_are_named_and_the_rest_go_on_in_order(cli, tmp_path, photo):
    bad = {
        "empty.jpg": b"",
        "cut.png": photo.read_bytes()[:999],
        "text.jpg": b"hello",
        "none.mp4": b"",
    }
    for name, content in (bad | {"notes.txt": b"x", "._10.png": b"x"}).items():
        (tmp_path / name).write_bytes(content)
    for number in range(12):
        shutil.copy(photo, tmp_path / f"{number}.PNG")
    result = cli("detect", ".", "absent.jpg", "--json")
    assert [line["source"] for line in result.lines] == [f"{n}.PNG" for n in range(12)] + [
        "clean.png"
    ]
    assert sorted(line.split(": ")[1] for line in result.stderr.splitlines()) == sorted(
        [*bad, "absent.jpg"]
    )
    assert result.returncode == 1


def test_people_get_sentences_and_names_stay_text(cli, tmp_path, photo):
    photo.rename(tmp_path / "a\x1b[2Jč.png")
    output = cli("detect", ".", "-m", "rescue").stdout
    assert output.startswith("a\\x1b[2Jč.png: 2 balls\n")
    assert output.endswith("Found 2 balls in 1 photo.\n")


def test_a_terminal_gets_a_progress_bar(photo):
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "ballvision", "detect", photo, photo, "--json"]
    output = subprocess.check_output(command, stderr=terminal)
    os.close(terminal)
    assert b"0/2" in os.read(screen, 9999)
    assert len([json.loads(line) for line in output.splitlines()]) == 2


def test_saving_beside_the_inputs_overwrites_none(cli, tmp_path, photo):
    original = photo.read_bytes()
    shutil.copy(photo, tmp_path / "clean.annotated.png")
    assert cli("detect", "clean.png", "clean.annotated.png", "--save", ".").returncode == 0
    assert photo.read_bytes() == (tmp_path / "clean.annotated.png").read_bytes() == original
    assert len(list(tmp_path.glob("*.png"))) == 4


def test_namesakes_get_a_copy_each_and_a_rerun_replaces_none(cli, tmp_path, photo):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        shutil.copy(photo, tmp_path / folder)
    for _ in range(2):
        assert len(cli("detect", "a", "b", "--save", "a/out", "--json").lines) == 2
    copies = list((tmp_path / "a/out").iterdir())
    assert len(copies) == 4
    assert not np.array_equal(cv2.imread(str(copies[0])), cv2.imread(str(photo)))


def test_a_video_gives_a_line_a_frame_and_a_copy(cli, tmp_path, video):
    lines = cli("detect", video, "-m", "rescue", "--json", "--save", "out").lines
    assert [(line["frame"], len(line["balls"])) for line in lines] == [(n, 2) for n in range(12)]
    assert len(list(Video(tmp_path / "out/run.annotated.mp4"))) == 12


def test_a_truncated_video_is_named_after_its_good_frames(cli, video):
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    result = cli("detect", video, "--json")
    assert 0 < len(result.lines) < 12
    assert "run.AVI: damaged or truncated" in result.stderr
    assert result.returncode == 1


def test_a_terminated_run_keeps_its_recording(tmp_path):
    with recording(tmp_path / "long.mp4", 30) as add:
        for _ in range(3000):  # more lines than a pipe holds, so the run cannot finish first
            add(np.zeros((48, 64, 3), np.uint8))
    command = [sys.executable, "-m", "ballvision", "detect", "long.mp4", "--json", "--save", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        for _ in range(5):
            process.stdout.readline()
        process.terminate()
        process.communicate()
    assert process.returncode == 143
    assert 4 <= len(list(Video(tmp_path / "out/long.annotated.mp4"))) < 3000


def test_a_trimmed_mp4_is_not_taken_for_truncated(tmp_path):
    with recording(path := tmp_path / "trimmed.mp4", 10) as add:
        for _ in range(40):
            add(np.zeros((48, 64, 3), np.uint8))
    content = bytearray(path.read_bytes())
    shown = content.index(b"elst") + 12
    content[shown : shown + 4] = (2000).to_bytes(4)  # milliseconds
    path.write_bytes(content)
    assert len(list(Video(path))) == 20


def test_an_interrupted_recording_keeps_its_frames(tmp_path, victims):
    with pytest.raises(KeyboardInterrupt), recording(tmp_path / "camera.mp4", 30) as add:
        add(victims.image)
        raise KeyboardInterrupt
    assert len(list(Video(tmp_path / "camera.mp4"))) == 1


def test_a_number_opens_that_camera(monkeypatch, video):
    opened, capture = [], cv2.VideoCapture
    monkeypatch.setattr(
        cv2, "VideoCapture", lambda number: opened.append(number) or capture(str(video))
    )
    result = CliRunner().invoke(app, ["detect", "2", "--frames", "3", "--json"])
    assert [json.loads(line)["source"] for line in result.stdout.splitlines()] == ["camera 2"] * 3
    assert (opened, result.exit_code) == ([2], 0)
    lost = CliRunner().invoke(app, ["detect", "/dev/video2"])
    assert "camera 2: stopped after 12 frames" in lost.output
    assert lost.exit_code == 1


def test_evaluate_scores_a_set_and_a_folder_of_sets(cli, tmp_path, photo, victims):
    (folder := tmp_path / "sets/ours").mkdir(parents=True)
    shutil.copy(photo, folder)
    truth = victims.truth
    rows = np.hstack([truth.center, truth.xyxy[:, 2:] - truth.xyxy[:, :2]]) / (640, 480, 640, 480)
    np.savetxt(folder / "clean.txt", [[0, *rows[0]], [1, *rows[1]], [1, 0.1, 0.1, 0.05, 0.05]])
    (folder / "classes.txt").write_text("alive\nBlack\n")
    (folder / "files.tsv").write_text("file\tsplit\nclean.png\ttest\n")
    for path in ("sets", "sets/ours"):
        (line,) = cli("evaluate", path, "-m", "rescue", "--rename", "alive=silver", "--json").lines
        assert (line["hits"], line["misses"], line["false_alarms"], line["f1"]) == (2, 1, 0, 0.8)
    assert cv2.imread(str(tmp_path / line["mistakes"])).shape[0] > 200
    assert "alive left out" in cli("evaluate", folder, "-m", "rescue").stdout
    wrong = cli("evaluate", folder, "-m", "tennis")
    assert (wrong.returncode, "--rename" in wrong.stderr) == (1, True)
    assert "no class alvie" in cli("evaluate", folder, "--rename", "alvie=silver").stderr

    (folder / "classes.txt").write_text("ball\nball\n")
    assert cli("evaluate", folder, "--json").lines[0]["hits"] == 2
    skipped = cli("evaluate", "sets", "-m", "tennis")
    assert (skipped.returncode, "none of its sets" in skipped.stderr) == (1, True)


def test_demo_draws_a_picture(cli, tmp_path):
    assert cli("demo").returncode == 0
    assert cv2.imread(str(tmp_path / "ballvision-demo.png")).shape == (720, 1440, 3)
