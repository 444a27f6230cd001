import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ballvision import BallvisionError, Detections
from ballvision.augmentation.picture import Picture
from ballvision.evaluation.coco_ap import mean_average_precision
from ballvision.evaluation.latency import Timing
from ballvision.evaluation.timing_file import timing_record
from ballvision.study.pages import Page
from ballvision.study.profiles import PROFILES
from ballvision.study.runner import Study
from ballvision.study.scoring import intervals, pooled, tally
from ballvision.study.store import Store, standing_timings

ROOT = Path(__file__).parents[2]


def balls(*boxes, confidence=None):
    return Detections(boxes, confidence or [1] * len(boxes), ["ball"] * len(boxes))


def test_average_precision_is_cocos():
    truths = [balls((0, 0, 10, 10)), balls((0, 0, 10, 10)), balls()]
    assert mean_average_precision(truths, truths) == pytest.approx((1, 1))
    assert mean_average_precision(truths, [balls()] * 3) == (0, 0)
    # An IoU of 0.72 passes five of the ten thresholds.
    loose = [balls((0, 0, 10, 7.2)), balls((0, 0, 10, 7.2)), balls()]
    assert mean_average_precision(truths, loose) == pytest.approx((0.5, 1))
    # A surer false alarm halves the precision at 51 of the 101 recall levels.
    half = [balls((0, 0, 10, 10), confidence=[0.5]), balls(), balls((0, 0, 9, 9))]
    assert mean_average_precision(truths, half)[1] == pytest.approx(0.5 * 51 / 101)


def test_scores_are_pooled_not_averaged():
    image = np.zeros((100, 100, 3), np.uint8)
    large, tiny = (Picture.from_boxes(image, balls((0, 0, side, side))) for side in (90, 10))
    scores = pooled(tally(large, large.truth) + tally(tiny, balls()))
    assert scores["box_dice"] == pytest.approx(2 * 8100 / (8200 + 8100))
    assert scores["mask_dice"] == pytest.approx(scores["box_dice"], abs=0.002)
    assert (scores["f1"], scores["misses"]) == (pytest.approx(2 / 3), 1)


def test_intervals_resample_whole_recordings():
    hit, miss = [1, 1, 1, 1, 1, 1, 1, 0, 0, 1], [1, 0, 0, 1, 0, 0, 0, 1, 0, 1]
    tallies = np.array([hit] * 100 + [miss] * 100)
    by_photo, by_recording, too_few = (
        intervals(tallies, [str(row // length) for row in range(200)]) for length in (1, 20, 50)
    )
    assert by_recording["f1_low"] < by_photo["f1_low"] - 0.1 < 2 / 3 < by_photo["f1_high"]
    assert not too_few


def test_only_changed_work_is_done_again(tmp_path):
    made = []

    def record(data, name, settings):
        def make():
            made.append(name)
            return {"figure": len(made)}

        return Store(tmp_path, data).record(tmp_path / f"{name}.json", settings, make)["figure"]

    runs = [("x", "a", 1), ("x", "b", 1), ("x", "a", 2), ("x", "b", 1), ("y", "b", 1)]
    assert [record(*run) for run in runs] == [1, 2, 3, 2, 4]


def test_a_net_that_is_gone_is_made_again(tmp_path):
    store, contents = Store(tmp_path, "x"), iter("12")

    def net():
        return store.net("a", {}, lambda out: {"size": out.write_text(next(contents))})[0]

    assert net().read_text() == net().read_text() == "1"
    net().unlink()
    assert net().read_text() == "2"


def test_only_changed_methods_are_timed_again(tmp_path):
    path, timings = tmp_path / "t.json", [Timing(name, 1, 2, 3, 4, 5, None) for name in "ab"]
    keys, changed = {"a": "1", "b": "1"}, {"a": "1", "b": "2", "c": "1"}
    assert not standing_timings(path, keys)
    record = timing_record(timings, 1, (640, 480)) | {"keys": keys}
    path.write_text(json.dumps(record))
    assert standing_timings(path, changed) == {"a": timings[0]}
    path.write_text(json.dumps(record | {"board": "another"}))
    assert not standing_timings(path, keys)


def test_a_missing_set_says_how_to_get_it(tmp_path):
    with pytest.raises(BallvisionError, match="data fetch rescue-airborne"):
        Study("cpu", tmp_path)


def test_names_in_a_page_stay_text(tmp_path):
    Page(tmp_path, PROFILES["cpu"][0], "p", "T").table(
        "<i>", pd.DataFrame({"method": ["<b>|[x](y)"]})
    )
    page = (tmp_path / "reports/study/p.md").read_text()
    assert "<" not in page and "[" not in page and page.splitlines()[-1].count("|") == 2


def test_every_notebook_has_its_parameters_and_follows_the_address(tmp_path):
    notebooks = Path(shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks"))
    subprocess.run([sys.executable, ROOT / "scripts/badges.py", notebooks, "a/b"], check=True)
    for path in notebooks.glob("*.ipynb"):
        text = path.read_text(encoding="utf-8")
        tags = [cell["metadata"].get("tags") for cell in json.loads(text)["cells"]]
        assert tags.count(["parameters"]) == 1
        assert f"/github/a/b/blob/main/notebooks/{path.name}" in text
        assert "github.com/a/b " in text
