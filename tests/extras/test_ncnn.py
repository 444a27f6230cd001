import numpy as np
import pytest

import ballvision
from ballvision.detectors.ncnn_export import export_ncnn
from ballvision.training.shipped import export_presets, load_net


def by_place(balls):
    return balls[np.argsort(balls.center[:, 0])]


@pytest.mark.parametrize("in_float", [False, True])
def test_it_finds_what_onnx_runtime_finds(in_float, shoot, tmp_path):
    if in_float:
        export_presets(load_net(), tmp_path)
    original = ballvision.load(tmp_path / "all.onnx" if in_float else "all")
    export_ncnn(original, tmp_path / "é ncnn")
    exported = ballvision.load(tmp_path / "é ncnn")
    assert exported.card == original.card
    for size in ((640, 480), (333, 300)):
        image = shoot("silver", "black", "tennis", size=size).image
        ours, theirs = by_place(exported(image)), by_place(original(image))
        assert ours.label.tolist() == theirs.label.tolist() == ["silver", "black", "tennis"]
        assert np.abs(ours.xyxy - theirs.xyxy).max() < (0.01 if in_float else 2)
    assert not len(exported(np.zeros((1, 1, 3), np.uint8)))


def test_the_folder_serves_as_a_model_until_it_is_damaged(cli, photo, tmp_path):
    assert not cli("export", "rescue", "out").returncode
    assert len(cli("detect", photo, "-m", "out", "--json").lines[0]["balls"]) == 2
    assert "out: expected the name of a new folder" in cli("export", "tennis", "out").stderr
    assert "only a preset" in cli("export", "hough-50-40-50", "other").stderr
    (tmp_path / "out/net.bin").write_bytes((tmp_path / "out/net.bin").read_bytes()[:-9])
    assert "out: a file in it is missing or damaged" in cli("detect", photo, "-m", "out").stderr
