import json
import os
import sys

import numpy as np
import pytest

from ballvision.core.errors import ModelError
from ballvision.evaluation.latency import time_model
from ballvision.evaluation.machine import throttling

FRAME = np.zeros((48, 64, 3), np.uint8)


def test_the_file_holds_what_was_printed(cli, tmp_path):
    models = ["rescue", "hough-40-110-150"]
    (result,) = cli("benchmark", *models, "--seconds", 0, "--out", "new/pi.json", "--json").lines
    assert result == json.loads((tmp_path / "new/pi.json").read_text())
    assert [(each["model"], each["frames"]) for each in result["models"]] == [
        (model, 20) for model in models
    ]
    assert all(0 < each["median_ms"] <= each["p95_ms"] for each in result["models"])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["rescue", "lost.onnx"], "lost.onnx"),
        (["--out", "earlier.json"], "earlier.json"),
        (["--seconds", "nan"], "--seconds"),
    ],
)
def test_bad_input_is_named_before_any_timing(cli, tmp_path, arguments, named):
    (tmp_path / "earlier.json").write_text("kept")
    result = cli("benchmark", *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert named in result.stderr
    assert (tmp_path / "earlier.json").read_text() == "kept"


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory comes from /proc")
def test_the_callers_memory_is_not_counted():
    ballast = np.ones(400_000_000, np.uint8)
    assert 10 < time_model("rescue", [FRAME], 1, 0).peak_mb < ballast.nbytes / 1e6


def test_a_process_that_dies_is_reported():
    with pytest.raises(ModelError, match=r"died.*no such model"):
        time_model("lost.onnx", [FRAME], 1, 0)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("throttled=0x0", {"now": [], "since_boot": []}),
        (
            "throttled=0x50008",
            {"now": ["soft temperature limit"], "since_boot": ["under-voltage", "throttled"]},
        ),
        ("VCHI initialization failed", None),
    ],
)
def test_a_pis_throttling_is_spelt_out(tmp_path, monkeypatch, answer, expected):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho {answer}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert throttling() == expected
