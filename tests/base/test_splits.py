from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision.data.folders import read_collection
from ballvision.data.recordings import guess_recordings, hold_out

PNG = cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1].tobytes()


def labelled(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / f"{name}.png").write_bytes(PNG)
        (root / f"{name}.txt").write_text("0 .5 .5 .5 .5")
    return root


def names_in(collection, split):
    return [photo.name.removesuffix(".png") for photo in collection.photos if photo.split == split]


@given(st.lists(st.integers(1, 60), min_size=1, max_size=12).filter(lambda sizes: sum(sizes) > 9))
def test_val_is_whole_recordings_or_runs_of_neighbours(sizes):
    photos = [Path(f"r{r}/{n}.jpg") for r, size in enumerate(sizes) for n in range(size)]
    recordings = guess_recordings(Path(), photos)
    val, method = hold_out(photos, recordings)
    assert hold_out(photos, recordings) == (val, method)
    assert 0.1 <= len(val) / len(photos) <= 0.35
    if method == "by recording":
        assert not {p.parent for p in val} & {p.parent for p in photos if p not in val}
    else:
        assert np.count_nonzero(np.diff([photo in val for photo in photos])) <= 4


def test_recordings_come_from_names_but_not_from_times_of_day():
    series = [Path(f"{day}_{n:03}.jpg") for day in ("monday", "friday") for n in range(6)]
    assert set(guess_recordings(Path(), series).values()) == {"monday", "friday"}
    times = [Path(f"shot_21-15-{second}-{n}00.jpg") for second in (10, 11) for n in range(9)]
    assert len(set(guess_recordings(Path(), times).values())) == 1


def test_augmented_copies_stay_together(tmp_path):
    names = [f"train/f{n}_jpg.rf.{copy}" for n in range(13) for copy in "abc"]
    val = names_in(read_collection(labelled(tmp_path, names)), "val")
    assert val and len(val) == 3 * len({name[:-1] for name in val})


def test_a_val_folder_that_copies_train_is_remade_and_test_is_kept(tmp_path):
    names = [f"{split}/{n}" for split in ("train", "valid") for n in range(20)] + ["test/t"]
    collection = read_collection(labelled(tmp_path, names))
    assert [len(names_in(collection, split)) for split in ("train", "val")] == [16, 4]
    assert (names_in(collection, "test"), collection.split_origin) == (["test/t"], "made by blocks")


@pytest.mark.parametrize(
    ("names", "files"),
    [
        ("a b c", {"valid.txt": "C:\\data\\b.png\nc", "autosplit_test.txt": "c"}),
        ("x/a x/b x/c", {"x/files.tsv": "file\tsplit\na.png\ttrain\nb.png\tval\nc.png\ttest"}),
        ("train_images/a val_images/b test_images/c", {}),
        ("train/a valid/b test/c all/c runs/detect/predict/d", {}),
    ],
)
def test_stated_splits_are_kept_and_test_photos_stay_out_of_train(tmp_path, names, files):
    labelled(tmp_path, names.split())
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    photos = read_collection(tmp_path).checked().photos
    assert sorted((p.path.stem, p.split) for p in photos) == [
        ("a", "train"),
        ("b", "val"),
        ("c", "test"),
    ]


def test_a_recording_with_test_in_its_name_is_no_split(tmp_path):
    collection = read_collection(labelled(tmp_path, [f"zone_test/{n}" for n in range(10)]))
    assert len(names_in(collection, "train")) == 8
