"""The labelling widget, for Jupyter."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2

from ballvision.core.errors import require_extra
from ballvision.data.formats.labelme import shape_of
from ballvision.labelling.drawings import Drawing, kind, maker
from ballvision.labelling.proposals import Model
from ballvision.labelling.session import Session

require_extra("notebooks", "Labelling", "anywidget")

import anywidget  # noqa: E402
import traitlets  # noqa: E402

_RENUMBERING = ("go", "step", "accept", "no_ball", "undo", "delete")
_MOST_PROBLEMS = 50


def _text(value: object) -> str:
    """A file's name need not be valid Unicode, but a message to the browser must be."""
    return str(value).encode(errors="replace").decode()


def _outline(drawing: Drawing) -> dict[str, Any]:
    shape = shape_of(drawing)
    left, top, right, bottom = shape.box
    corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
    return {
        "name": _text(shape.name),
        "maker": maker(drawing),
        "box": list(shape.box),
        "points": corners if shape.outline is None else shape.outline.tolist(),
        "circle": kind(drawing) in ("circle", "point"),
    }


class Annotator(anywidget.AnyWidget):
    """The browser draws `view` and sends actions. The labels live in the kernel."""

    _esm = Path(__file__).with_suffix(".js")
    _css = Path(__file__).with_suffix(".css")
    view = traitlets.Dict().tag(sync=True)
    jpeg = traitlets.Bytes().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._turn = 0  # counts the actions after which a shape's row may mean another shape
        self._answers = 0
        self._picture: object = None
        self._publish()
        self.on_msg(lambda _widget, action, _buffers: self.act(action))

    def __repr__(self) -> str:
        return f"Annotator({str(self.session.folder)!r}, {self.session.remaining} photos to do)"

    def act(self, action: dict[str, Any]) -> None:
        # A double click must not accept a photo that the person has not seen.
        if action["turn"] != self._turn and action["do"] not in ("go", "step", "undo"):
            self._publish()
            return
        error = ""
        try:
            self._do(action)
        except (ValueError, OSError) as cause:
            error = f"Not saved: {cause}"
            self.session.go(self.session.position)  # show what is on disk
        self._turn += bool(error) or action["do"] in _RENUMBERING
        self._publish(error)

    def _do(self, action: dict[str, Any]) -> None:
        session = self.session
        match action:
            case {"do": "go", "position": position}:
                session.go(position)
            case {"do": "step", "by": step}:
                session.go(session.position + step, step)
            case {"do": "accept"}:
                session.accept()
            case {"do": "no_ball"}:
                session.no_ball()
            case {"do": "undo"}:
                session.undo()
            case {"do": "add", "box": box, "name": name}:
                session.add(box, name)
            case {"do": "add", "at": [x, y], "name": name}:
                session.add_at(x, y, name)
            case {"do": "move", "row": row, "shift": shift, "scale": scale}:
                session.move(row, shift, scale)
            case {"do": "rename", "row": row, "name": name}:
                session.rename(row, name)
            case {"do": "delete", "row": row}:
                session.delete(row)
            case {"do": "add_class", "name": name}:
                session.add_class(name)

    def _publish(self, error: str = "") -> None:
        session, page = self.session, self.session.page
        locked_by = page.entry.locked_by
        self._answers += 1
        with self.hold_sync():
            if page.picture is not self._picture:
                # Sent upright and without metadata, so that no browser turns it a second time.
                self.jpeg = cv2.imencode(".jpg", page.picture.image)[1].tobytes()
                self._picture = page.picture
            self.view = {
                "answer": self._answers,
                "turn": self._turn,
                "photo": _text(page.entry.sheet.photo.relative_to(session.folder).as_posix()),
                "size": list(page.picture.size),
                "position": session.position,
                "total": len(session.entries),
                "remaining": session.remaining,
                "finished": page.is_finished,
                "begun": page.saved.draft is not None,
                "locked_by": _text(locked_by.name) if locked_by else "",
                "shapes": [_outline(drawing) for drawing in page.shapes],
                "classes": list(map(_text, session.classes)),
                "can_undo": session.can_undo,
                "error": _text(error),
                "problem_count": len(session.problems),
                "problems": list(map(_text, session.problems[:_MOST_PROBLEMS])),
            }


def annotate(
    folder: str | os.PathLike[str], model: Model = "all", classes: Sequence[str] | None = None
) -> Annotator:
    """Label the photos in a folder. Make this call the last line of a notebook's cell.

    Args:
        folder: holds the photos, at any depth. Each finished one gets a labelme file beside it.
        model: what proposes the balls: a preset's name, an .onnx file, or a detector.
        classes: your names for the balls. Without them, the folder's and the model's are offered.
    """
    return Annotator(Session(folder, model, classes))
