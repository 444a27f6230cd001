"""The methods that take part, and how each one's model comes about."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from ballvision.core import recipes
from ballvision.core.recipes import Recipe, UNet
from ballvision.detectors.grid import fit_within, padded
from ballvision.detectors.hough import Hough
from ballvision.detectors.loading import WEIGHTS
from ballvision.detectors.model_card import WholeFrameCard
from ballvision.evaluation.machine import board
from ballvision.nets.building import build
from ballvision.study import edits
from ballvision.study.photos import BALL, StudyPhotos
from ballvision.study.sizes import parameter_count
from ballvision.study.store import Record, Store
from ballvision.training.finetune import train
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.own_photos import read_own_photos
from ballvision.training.paper_learner import PaperLearner
from ballvision.training.paper_task import export_paper_net
from ballvision.training.shipped import load_net

SEED = 0
_CALIBRATION_PHOTOS = 32
_FAMILIES: dict[type, str] = {
    recipes.UNet: "U-Net",
    recipes.FasterRcnn: "Faster R-CNN",
    recipes.MaskRcnn: "Mask R-CNN",
    recipes.YoloV3: "YOLOv3",
    recipes.YoloV5: "YOLOv5",
    recipes.SsdLite: "SSD",
    recipes.PixelNetwork: "pixel network",
    recipes.ColorContour: "colour",
    recipes.Cascade: "cascade",
}


@dataclass(frozen=True)
class Entrant:
    name: str
    family: str
    settings: Record  # all that its results depend on, besides the photos
    obtain: Callable[[], tuple[Path | Hough, Record]]  # its model, and the facts of its making
    is_scored: bool = True
    only: str | None = None  # the kind of photo that it was tuned for


def _train(recipe: Recipe, epochs: int, photos: StudyPhotos, out: Path) -> Record:
    started, checkpoint = time.monotonic(), out.with_suffix(".pt")
    learner = PaperLearner(recipe, read_own_photos(photos.folder, (), ()), out.parent, seed=SEED)
    schedule, accelerator = learner.schedule(epochs=epochs), start_accelerator()
    was_resumed, job = checkpoint.exists(), (learner.task, learner.draw, schedule, checkpoint)
    if isinstance(recipe.net, UNet):
        from ballvision.study.catalyst_loop import catalyst_fit  # only this needs Catalyst

        state = catalyst_fit(*job, learner.review)
    else:
        state = fit(*job, accelerator, learner.review)
    learner.finish(out)
    checkpoint.unlink()
    return {
        "parameters": parameter_count(learner.task.net),
        "training": f"{photos.description}, {epochs} epochs",
        "minutes": None if was_resumed else round((time.monotonic() - started) / 60, 1),
        "trained_on": f"{board()}, {accelerator.device.type}, {accelerator.mixed_precision}",
        "val_merit": state.best_record["merit"],
        "history": state.history,
    }


def _export_untrained(recipe: Recipe, out: Path) -> Record:
    net = build(recipe, [BALL], pretrained=False)
    export_paper_net(net, WholeFrameCard((BALL,), recipe.input_size, 0.5, net.decoder), out)
    return {"parameters": parameter_count(net), "training": "not trained"}


def paper_net(recipe: Recipe, epochs: int | None, photos: StudyPhotos, store: Store) -> Entrant:
    """Without `epochs`, it gets only a size and a time."""
    settings = {"recipe": asdict(recipe), "epochs": epochs, "seed": SEED}
    make = partial(_train, recipe, epochs, photos) if epochs else partial(_export_untrained, recipe)
    family = _FAMILIES[type(recipe.net)]
    obtain = partial(store.net, recipe.name, settings, make)
    return Entrant(recipe.name, family, settings, obtain, is_scored=bool(epochs))


def _edited(
    base: Entrant, suffix: str, change: Record, edit: Callable[[Path, Path], None], store: Store
) -> Entrant:
    """`edit` makes its file from that of `base`, with no more training."""
    name, settings = f"{base.name}+{suffix}", base.settings | change

    def make(out: Path) -> Record:
        source, facts = base.obtain()
        assert isinstance(source, Path)
        edit(source, out)
        return facts

    return replace(
        base, name=name, settings=settings, obtain=partial(store.net, name, settings, make)
    )


def pruned(base: Entrant, share: float, store: Store) -> Entrant:
    edit = partial(edits.prune, share=share)
    return _edited(base, f"pruned-{100 * share:g}", {"pruned": share}, edit, store)


def in_int8(base: Entrant, photos: StudyPhotos, store: Store) -> Entrant:
    def edit(source: Path, out: Path) -> None:
        pictures, side = photos.pictures("train")[1], base.settings["recipe"]["input_size"]
        chosen = pictures[:: max(1, len(pictures) // _CALIBRATION_PHOTOS)]
        edits.quantize(source, out, (padded(fit_within(each.image(), side)) for each in chosen))

    return _edited(base, "int8", {"int8": True}, edit, store)


def tolerant(base: Entrant, tolerance: float, store: Store) -> Entrant:
    edit = partial(edits.set_tolerance, tolerance=tolerance)
    return _edited(base, f"tolerance-{tolerance:g}", {"tolerance": tolerance}, edit, store)


def seeing(base: Entrant, side: int, store: Store) -> Entrant:
    edit = partial(edits.set_input_size, side=side)
    return _edited(base, f"{side}-px", {"input_size": side}, edit, store)


def circles(hough: Hough, name: str | None = None, only: str | None = None) -> Entrant:
    facts = {"parameters": 0, "training": f"tuned on {only} val" if only else "none"}
    return Entrant(name or hough.name, "Hough", asdict(hough), lambda: (hough, facts), only=only)


def ours(name: str, minutes: float | None, photos: StudyPhotos, store: Store) -> Entrant:
    """Our detector as `ballvision train` tunes it, or without `minutes` the shipped preset."""
    preset = WEIGHTS / f"{name}.onnx"
    settings = {"minutes": minutes, "weights": store.key(preset.read_bytes().hex()), "seed": SEED}
    facts: Record = {"parameters": parameter_count(load_net())}
    if not minutes:
        return Entrant(
            name, "ballvision", settings, lambda: (preset, facts | {"training": "as shipped"})
        )

    def make(out: Path) -> Record:
        resume = any(out.parent.glob("*.training/[!.]*.pt"))
        result = train(photos.folder, out, minutes=minutes, resume=resume)
        assert result
        training = f"the shipped weights, then {photos.description}, {result.settings['Steps']}"
        return facts | {"training": training, "minutes": minutes, "history": result.history}

    return Entrant(
        "ballvision", "ballvision", settings, partial(store.net, "ballvision", settings, make)
    )
