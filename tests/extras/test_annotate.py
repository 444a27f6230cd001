import pytest

from ballvision.data.folders import read_collection
from ballvision.viz.annotate import annotate


@pytest.fixture
def widget(photo):
    photo.with_name("second.png").write_bytes(photo.read_bytes())
    return annotate(photo.parent, classes=["mine"])


def test_an_action_meant_for_the_last_photo_is_dropped(widget):
    action = {"do": "no_ball", "turn": widget.view["turn"]}
    widget.act(action)
    widget.act(action)
    assert len(read_collection(widget.session.folder).photos) == widget.view["remaining"] == 1


def test_a_refused_change_is_explained_beside_what_is_on_disk(widget):
    other = annotate(widget.session.folder)
    other.act({"do": "no_ball", "turn": 0})
    widget.act({"do": "add", "box": [10, 10, 50, 50], "name": "mine", "turn": 0})
    assert widget.view["error"].startswith("Not saved: another program")
    assert widget.view["finished"] and widget.view["shapes"] == []
