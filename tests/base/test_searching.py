import cv2
import numpy as np
import pytest

import ballvision
from ballvision.core.parallel import ahead
from ballvision.data.searching import search_frames


def test_work_runs_only_so_far_ahead_and_survives_a_broken_source():
    taken, results = [], []

    def numbers():
        for number in range(9):
            taken.append(number)
            yield number
        raise OSError("cut short")

    with pytest.raises(OSError, match="cut short"):
        for job in ahead(lambda number: -number, numbers(), lead=2):
            assert len(taken) <= len(results) + 3
            results.append(-job.result())
    assert results == taken


@pytest.mark.parametrize(("is_live", "side"), [(True, 8), (False, 8), (False, 1700)])
def test_frames_that_share_a_buffer_each_get_their_own_answer(is_live, side):
    buffer = np.zeros((side, side, 3), np.uint8)

    def frames():
        for number in range(7):
            buffer.fill(number)
            yield buffer

    searched = search_frames(lambda frame: frame.max(), frames(), is_live)
    seen = [(frame.min(), answer, buffer.min()) for frame, answer in searched]
    assert [each[:2] for each in seen] == [(number, number) for number in range(7)]
    assert not is_live or all(latest == number for number, _, latest in seen)


def test_photos_come_back_in_order_and_in_their_own_pixels(victims, photo, tmp_path):
    cv2.imwrite(str(large := tmp_path / "large.jpg"), cv2.resize(victims.image, None, fx=5, fy=5))
    detector = ballvision.load("rescue")
    found = ballvision.detect_photos(detector, [large, str(photo), tmp_path / "gone.jpg"])
    for scale, expected in ((5, large), (1, photo)):
        path, balls = next(found)
        centers = np.sort(balls.center, axis=0) / scale
        assert path == expected
        assert centers == pytest.approx(np.sort(victims.truth.center, axis=0), abs=3)
    with pytest.raises(ballvision.BallvisionError, match=r"gone\.jpg"):
        next(found)
    with pytest.raises(ballvision.BallvisionError, match="expected a list of photos"):
        ballvision.detect_photos(detector, "photos/")
