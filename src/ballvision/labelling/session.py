"""A person going through a folder: the order of its photos, the changes, and undo."""

import os
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from ballvision.core.arrays import Box
from ballvision.core.errors import InputError
from ballvision.data.formats.labelme import drawing_of
from ballvision.data.photos import photo_size
from ballvision.data.text import class_name
from ballvision.labelling import drawings
from ballvision.labelling.drawings import MODEL, PERSON, Drawing
from ballvision.labelling.inventory import Entry, take_inventory
from ballvision.labelling.proposals import Model, Picture, Proposer
from ballvision.labelling.sheets import Snapshot

_UNDO_STEPS = 100


@dataclass(frozen=True, eq=False)
class Page:
    """The photo in view."""

    entry: Entry
    picture: Picture
    saved: Snapshot
    shapes: list[Drawing]

    @property
    def is_finished(self) -> bool:
        return self.saved.labels is not None or self.entry.locked_by is not None


class Session:
    """Every method that changes a label has saved it by the time it returns.

    Finished photos come first, so that going back finds them. Then come those that the person has
    begun, where the session starts, and then the rest, least certain first.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        model: Model = "all",
        classes: Sequence[str] | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser().absolute()
        classes = [classes] if isinstance(classes, str) else classes
        if any(name is None or not str(name).strip() for name in classes or ()):
            raise InputError(f"expected a name for every class, got {classes!r}")
        inventory = take_inventory(self.folder)
        self.problems = inventory.problems
        self._history: deque[tuple[Entry, Snapshot, Snapshot]] = deque(maxlen=_UNDO_STEPS)

        finished, begun, fresh = [], [], []
        in_use = list(inventory.classes)
        for entry in inventory.entries:
            if entry.locked_by or entry.sheet.file.exists():
                finished.append(entry)
            elif entry.sheet.draft.exists():
                begun.append(entry)
                in_use += self._drafted_names(entry)
            else:
                fresh.append(entry)
        self._proposer = Proposer(model, classes, in_use)
        self.classes = self._proposer.classes
        finished.sort(key=lambda entry: (entry.locked_by or entry.sheet.file).stat().st_mtime)
        self.entries = [*finished, *begun, *self._by_doubt(fresh)]
        self._finished = {entry.sheet.photo for entry in finished}
        self.go(len(finished))

    @property
    def remaining(self) -> int:
        return sum(entry.sheet.photo not in self._finished for entry in self.entries)

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def go(self, position: int, step: int = 1) -> None:
        """Show the photo there. One that proves broken is dropped for its neighbour."""
        while self.entries:
            position = min(max(position, 0), len(self.entries) - 1)
            try:
                self.page, self.position = self._opened(self.entries[position]), position
            except (InputError, OSError) as error:
                self._note(error)
                del self.entries[position]
                position -= step < 0
            else:
                self._show(self.page)
                return
        causes = "".join(f"\n{problem}" for problem in self.problems[:10])
        raise InputError(f"{self.folder}: no photo can be labelled{causes}")

    def add(self, box: Box, name: str) -> None:
        shape = drawings.ball(self._class(name), box, self.page.picture.size, PERSON)
        self._save([*self.page.shapes, shape])

    def add_at(self, x: float, y: float, name: str) -> None:
        width, height = self.page.picture.size
        if not (0 <= x <= width and 0 <= y <= height):
            raise InputError("the click is outside the photo")
        self.add(self._proposer.box_at(self.page.picture, x, y), name)

    def move(self, row: int, shift: tuple[float, float] = (0, 0), scale: float = 1) -> None:
        self._swap(row, drawings.moved(self.page.shapes[row], shift, scale, self.page.picture.size))

    def rename(self, row: int, name: str) -> None:
        self._swap(row, drawings.renamed(self.page.shapes[row], self._class(name)))

    def delete(self, row: int) -> None:
        self._swap(row)

    def add_class(self, name: str) -> str:
        """The class's name as it will be saved."""
        name = self._class(name)
        if name not in self.classes:
            self.classes.append(name)
        return name

    def accept(self) -> None:
        """Finish the photo as it is shown, and go on to one that is not finished."""
        if not self.page.is_finished:
            self._save(self.page.shapes, finish=True)
        self._go_on()

    def no_ball(self) -> None:
        self._save([], finish=True)
        self._go_on()

    def undo(self) -> None:
        """Take back the last change, and show its photo."""
        if self._history:
            entry, before, after = self._history.pop()
            entry.sheet.replace(after, before)
            self.go(self.entries.index(entry) if entry in self.entries else self.position)

    def _note(self, error: Exception) -> None:
        if str(error) not in self.problems:
            self.problems.append(str(error))

    def _class(self, name: str) -> str:
        name = class_name(name)
        return next((known for known in self.classes if known.casefold() == name.casefold()), name)

    def _drafted_names(self, entry: Entry) -> Iterable[str]:
        try:
            content = entry.sheet.content(entry.sheet.snapshot(), photo_size(entry.sheet.photo))
        except (InputError, OSError) as error:
            self._note(error)
            return ()
        return [shape["label"] for shape in content["shapes"]] if content else ()

    def _by_doubt(self, entries: list[Entry]) -> list[Entry]:
        doubts = []
        for entry in tqdm(entries, "Looking at the photos", unit="photo", delay=2, leave=False):
            try:
                guesses = self._proposer.guesses(Picture.read(entry.sheet.photo))
                doubts.append((self._proposer.doubt(guesses), entry))
            except InputError as error:
                self._note(error)
        return [entry for _, entry in sorted(doubts, key=lambda pair: -pair[0])]

    def _opened(self, entry: Entry) -> Page:
        picture = Picture.read(entry.sheet.photo)
        if entry.locked_by:
            shapes = [drawing_of(shape, picture.size) for shape in entry.shapes]
            return Page(entry, picture, Snapshot(None, None), shapes)
        saved = entry.sheet.snapshot()
        # The model is asked only where nothing is saved, so it cannot overwrite a person.
        if content := entry.sheet.content(saved, picture.size):
            return Page(entry, picture, saved, content["shapes"])
        proposals = self._proposer.proposals(picture, self._proposer.guesses(picture))
        shapes = [drawings.ball(each.name, each.fitted, picture.size, MODEL) for each in proposals]
        return Page(entry, picture, saved, shapes)

    def _show(self, page: Page) -> None:
        self.page = page
        self._finished.discard(page.entry.sheet.photo)
        if page.is_finished:
            self._finished.add(page.entry.sheet.photo)

    def _swap(self, row: int, *new: Drawing) -> None:
        shapes = [*self.page.shapes[:row], *new, *self.page.shapes[row + 1 :]]
        if shapes != self.page.shapes:
            self._save(shapes)

    def _save(self, shapes: list[Drawing], finish: bool = False) -> None:
        page = self.page
        if page.entry.locked_by:
            raise InputError(
                f"its labels are in {page.entry.locked_by.name}, which is only read. "
                "To change them, label a copy made with `ballvision data convert`"
            )
        finished = finish or page.is_finished
        saved = page.entry.sheet.save(page.saved, shapes, page.picture.size, finished)
        self._history.append((page.entry, page.saved, saved))
        self._show(replace(page, saved=saved, shapes=shapes))

    def _go_on(self) -> None:
        positions = [*range(self.position + 1, len(self.entries)), *range(self.position)]
        waiting = (p for p in positions if self.entries[p].sheet.photo not in self._finished)
        self.go(next(waiting, self.position))
