"""ballvision train"""

import json
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ballvision.cli.console import say


def run_train(
    folder: Path,
    out: Path,
    minutes: float,
    method: str | None,
    pick: Sequence[str],
    rename: Sequence[str],
    resume: bool,
    as_json: bool,
) -> None:
    started = time.monotonic()  # importing torch takes seconds, and they count
    tell = partial(say, stream=sys.stderr)
    try:
        from ballvision.training.finetune import train

        with tqdm(
            total=1, bar_format="{l_bar}{bar}| {remaining}", leave=False, disable=None
        ) as bar:
            result = train(
                folder,
                out,
                minutes=minutes,
                method=method,
                pick=pick,
                rename=rename,
                resume=resume,
                tell=tell,
                watch=lambda progress: bar.update(progress - bar.n),
                started=started,
            )
    except KeyboardInterrupt:
        tell("Stopped. To go on, run the same command with --resume.")
        sys.exit(130)
    if result and as_json:
        say(json.dumps(result.to_dict()))
    elif result:
        say(*result.verdict(), f"Wrote {result.model} and {result.report}")
