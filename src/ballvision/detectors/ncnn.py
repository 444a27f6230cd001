"""Our detector in NCNN, from the folder that `ballvision export` writes."""

import hashlib
import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ballvision.core.arrays import Floats, Image
from ballvision.core.errors import ModelError, require_extra
from ballvision.detectors.model_card import ModelCard
from ballvision.detectors.two_stage import TwoStageDetector

CARD, LAYERS, WEIGHTS = "card.json", "net.param", "net.bin"
DIGEST_KEY = "sha256"


def digest(folder: Path) -> str:
    """NCNN may crash on a damaged file, so the card vouches for both."""
    both = b"".join((folder / name).read_bytes() for name in (LAYERS, WEIGHTS))
    return hashlib.sha256(both).hexdigest()


def _run(net: Any, stage: str, batch: Image) -> Floats:
    import ncnn

    outputs = []
    for planes in np.ascontiguousarray(batch.transpose(0, 3, 1, 2), np.float32):
        with net.create_extractor() as extractor:
            extractor.input(f"{stage}_input", ncnn.Mat(planes))
            outputs.append(np.array(extractor.extract(f"{stage}_output")[1]))
    return np.stack(outputs)


def load_ncnn(folder: Path, threads: int) -> TwoStageDetector:
    require_extra("ncnn", f"{folder}: an NCNN model", "ncnn")
    import ncnn

    try:
        metadata = json.loads((folder / CARD).read_bytes())
        is_whole = metadata[DIGEST_KEY] == digest(folder)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        is_whole = False
    if not is_whole:
        raise ModelError(f"{folder}: a file in it is missing or damaged. Export the model again")
    card, net = ModelCard.from_metadata(metadata, folder / CARD), ncnn.Net()
    net.opt.num_threads = threads
    # Half-precision sums, which newer ARM cores would use, are too coarse for raw pixels.
    net.opt.use_fp16_arithmetic = False
    net.load_param(str(folder / LAYERS))
    net.load_model(str(folder / WEIGHTS))
    finder, judge = (partial(_run, net, stage) for stage in ("finder", "judge"))
    return TwoStageDetector(folder, folder.resolve().name, card, finder, judge, card.confidence)
