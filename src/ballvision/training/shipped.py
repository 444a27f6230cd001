"""The recipe of the shipped weights. `make weights` runs it, and can be stopped and run again."""

from pathlib import Path

import click
import cv2
import safetensors.torch
import torch

from ballvision.core.files import replacing
from ballvision.detectors.loading import WEIGHTS
from ballvision.nets.tiny import TinyNet
from ballvision.training.bank import Bank, render_shard
from ballvision.training.checkpoint import Record
from ballvision.training.export import Calibration, card_for, export
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.kinds import FAMILIES, FAMILY_OF_KIND, KINDS, LEAST_HEAT, PRESETS
from ballvision.training.mixture import Mixture
from ballvision.training.real_photos import allowed_photos, without_balls
from ballvision.training.schedule import Schedule
from ballvision.training.task import DetectorTask

FLOAT_WEIGHTS = "tiny.safetensors"
SCENES_PER_SHARD = 1000


def save_net(net: TinyNet, path: Path) -> None:
    """Kernels go in float16, which keeps the file under 1 MB."""
    state = {name: t.half() if t.ndim == 4 else t for name, t in net.state_dict().items()}
    with replacing(path) as scratch:
        scratch.write_bytes(
            safetensors.torch.save({n: t.cpu().contiguous() for n, t in state.items()})
        )


def load_net(path: Path = WEIGHTS / FLOAT_WEIGHTS) -> TinyNet:
    net = TinyNet(FAMILIES, len(KINDS))
    net.load_state_dict(safetensors.torch.load_file(path))
    return net.eval()


def export_presets(net: TinyNet, folder: Path, calibration: Calibration | None = None) -> None:
    """In int8 with a calibration, and in float without."""
    for name, preset in PRESETS.items():
        kinds = [[KINDS.index(kind) for kind in group] for group in preset.kinds.values()]
        card = card_for(tuple(preset.kinds), preset.input_sizes, preset.confidence, LEAST_HEAT)
        export(net, folder / f"{name}.onnx", card, list(preset.families), kinds, calibration)


def _print_record(progress: float, record: Record | None) -> None:
    if record:
        print("  ".join(f"{name} {value:.5g}" for name, value in record.items()), flush=True)


@click.command(context_settings={"show_default": True})
@click.argument("datasets", type=Path)
@click.option("--work", type=Path, default="data/processed/weights", help="Scenes and checkpoint.")
@click.option("--out", type=Path, default=WEIGHTS, help="The folder for the models.")
@click.option("--scenes", default=70_000)
@click.option("--steps", default=40_000)
@click.option("--tiles", default=128, help="For each step, over all processes.")
@click.option("--compile/--no-compile", default=True, help="Faster, but needs a C++ compiler.")
def main(
    datasets: Path, work: Path, out: Path, scenes: int, steps: int, tiles: int, compile: bool
) -> None:
    """Render scenes, train on them and on the sets in DATASETS, and export the presets."""
    cv2.setNumThreads(1)
    accelerator = start_accelerator()
    photos = allowed_photos(datasets)
    backdrops = without_balls(photos)
    shards = [work / f"scenes-{seed:03}.npy" for seed in range(-(-scenes // SCENES_PER_SHARD))]
    for seed, shard in enumerate(shards):
        if seed % accelerator.num_processes == accelerator.process_index and not shard.exists():
            render_shard(shard, seed, min(scenes, SCENES_PER_SHARD), backdrops)
            print(f"rendered {shard}", flush=True)
    accelerator.wait_for_everyone()

    schedule = Schedule(
        steps, batch_size=tiles // accelerator.num_processes, learning_rate=6e-3, checkpoints=100
    )
    mixture = Mixture(Bank(shards), photos)
    torch.manual_seed(schedule.seed)
    net = TinyNet(FAMILIES, len(KINDS))
    if compile:
        net.finder.compile()
        net.judge.compile()
    fit(
        DetectorTask(net, FAMILY_OF_KIND),
        mixture,
        schedule,
        work / "checkpoint.pt",
        accelerator,
        watch=_print_record,
    )
    if accelerator.is_main_process:
        save_net(net, out / FLOAT_WEIGHTS)
        export_presets(load_net(out / FLOAT_WEIGHTS), out, Calibration.drawn(mixture))
    accelerator.end_training()


if __name__ == "__main__":
    main()
