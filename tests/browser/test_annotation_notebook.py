"""01_annotation in JupyterLab, with a real mouse and keyboard. What counts is on the disk."""

import json
from contextlib import contextmanager
from pathlib import Path

import cv2
import nbformat
import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from ballvision.data.folders import read_collection

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "01_annotation.ipynb"
MARKUP = "<img src=x onerror=window.ran=1>"
PHONE = f"phone {MARKUP}.jpg"


class Person:
    def __init__(self, page):
        self.page = page
        self.widget = page.locator(".bv-annotate")
        self.shapes = page.locator(".bv-shape")

    def command(self, name):
        self.page.evaluate("name => { jupyterapp.commands.execute(name) }", name)

    def run_notebook(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'",
            timeout=90_000,
        )
        self.command("notebook:run-all-cells")
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget.model.toJSON().cells"
            ".findLast(cell => cell.cell_type === 'code').outputs.length",
            timeout=90_000,
        )
        self.page.evaluate("""() => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const sources = notebook.widgets.map(cell => cell.model.sharedModel.source);
            notebook.activeCellIndex = sources.findIndex(text => text.startsWith("annotate("));
            return notebook.scrollToItem(notebook.activeCellIndex, "center");
        }""")
        self.widget.scroll_into_view_if_needed()
        self.page.locator(".bv-status").click()

    @contextmanager
    def answered(self):
        before = self.widget.get_attribute("data-answer")
        yield
        expect(self.widget).not_to_have_attribute("data-answer", before, timeout=15_000)

    def press(self, key):
        with self.answered():
            self.page.keyboard.press(key)

    def on_screen(self, point):
        """From where the browser has put the photo, and not from the widget's own arithmetic."""
        image = self.widget.locator("image")
        box = image.bounding_box()
        scale = box["width"] / float(image.get_attribute("width"))
        return box["x"] + point[0] * scale, box["y"] + point[1] * scale

    def click(self, point, button="left"):
        with self.answered():
            self.page.mouse.click(*self.on_screen(point), button=button)

    def drag(self, start, end):
        with self.answered():
            self.page.mouse.move(*self.on_screen(start))
            self.page.mouse.down()
            self.page.mouse.move(*self.on_screen(end), steps=3)
            self.page.mouse.up()

    def turn_to(self, name):
        for key in ("ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"):
            if self.page.locator(".bv-photo").text_content() != name:
                self.press(key)
        expect(self.page.locator(".bv-photo")).to_have_text(name)


@pytest.fixture
def folder(tmp_path, victims):
    folder = tmp_path / "photos"
    folder.mkdir()
    cv2.imwrite(str(folder / "victims.png"), victims.image)
    cv2.imwrite(str(folder / "empty.png"), np.full((480, 640, 3), 150, np.uint8))
    (folder / f"broken {MARKUP}.jpg").write_bytes(b"no photo")
    upright = np.full((4000, 3000, 3), 170, np.uint8)
    cv2.circle(upright, (900, 2800), 300, (150, 30, 200), -1)
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(upright)).save(folder / PHONE, exif=exif)
    return folder


def saved(path):
    return json.loads(path.read_text())["shapes"]


def test_a_person_labels_a_folder(page, lab, folder, tmp_path, victims):
    originals = {path: path.read_bytes() for path in folder.iterdir()}
    notebook = nbformat.read(NOTEBOOK, 4)
    settings = next(
        cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])
    )
    settings.source += f"\nphotos, scenes, classes = 'photos', 4, {['silver', 'black', MARKUP]}"
    nbformat.write(notebook, tmp_path / NOTEBOOK.name)
    page.goto(lab(NOTEBOOK.name))
    person = Person(page)
    person.run_notebook()
    expect(page.locator(".bv-problems li")).to_contain_text(f"broken {MARKUP}.jpg")

    # Correct one proposal. The photo is not labelled until it is accepted.
    person.turn_to("victims.png")
    expect(person.shapes).to_have_count(2)
    left, right = sorted(victims.truth.center.tolist())
    person.drag(left, np.add(left, (0, 20)))
    person.click(right, button="right")
    expect(person.shapes).to_have_count(1)
    person.press("z")
    expect(person.shapes).to_have_count(2)
    page.screenshot(path=tmp_path / "corrected.png")
    assert read_collection(folder).photos == []
    with person.answered():
        person.widget.get_by_role("button", name="Accept").dblclick(delay=150)
    (photo,) = read_collection(folder).photos
    makers = [shape["made_by"] for shape in saved(folder / "victims.json")]
    centers = dict(zip(makers, photo.truth.center.tolist(), strict=True))
    assert centers["person"] == pytest.approx(np.add(left, (0, 20)), abs=6)
    assert centers["model"] == pytest.approx(right, abs=6)

    # Draw a circle, resize it while zoomed in, and give it a class that is typed in.
    person.turn_to("empty.png")
    person.drag((300, 200), (340, 200))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -200)
    page.keyboard.up("Control")
    expect(page.locator(".bv-stage")).not_to_have_attribute("viewBox", "0 0 640 480")
    person.drag((340, 200), (360, 200))
    page.get_by_label("New class").fill("nerf")
    page.keyboard.press("Enter")
    expect(person.shapes).to_have_text(["nerf"])
    (drawn,) = saved(folder / ".labelling/drafts/empty.png.json")
    assert np.ravel(drawn["points"]) == pytest.approx([300, 200, 360, 200], abs=2)
    person.press("Delete")
    expect(person.shapes).to_have_count(0)
    person.press("n")
    assert saved(folder / "empty.json") == []

    # One click outlines a strange ball, in a 12-megapixel photo that is stored on its side.
    expect(page.locator(".bv-photo")).to_have_text(PHONE)
    while person.shapes.count():  # the model may have taken it for one of its own
        with person.answered():
            person.shapes.first.locator(".bv-line").click(button="right", force=True)
    person.widget.get_by_role("button", name=MARKUP).click()
    person.click((950, 2760))
    page.screenshot(path=tmp_path / "phone.png")

    # The draft outlives the kernel.
    person.command("notebook:clear-all-cell-outputs")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(person.widget).to_have_count(0)
    person.run_notebook()
    expect(page.locator(".bv-photo")).to_have_text(PHONE)
    expect(person.shapes).to_have_text([MARKUP])
    person.press("Enter")
    expect(page.locator(".bv-left")).to_have_text("All photos are finished")

    photos = {photo.name: photo for photo in read_collection(folder).checked().photos}
    assert photos[PHONE].truth.xyxy.tolist() == [pytest.approx([600, 2500, 1200, 3100], abs=30)]
    assert {path: path.read_bytes() for path in originals} == originals
    assert person.widget.locator("img").count() == 0 and page.evaluate("window.ran") is None
