"""ballvision simulate"""

import json
import math
from collections import Counter
from itertools import chain
from pathlib import Path

import cv2

from ballvision.cli.console import progress, say
from ballvision.core.errors import InputError
from ballvision.core.files import require_new
from ballvision.core.overlay import write_caption
from ballvision.data.video import recording
from ballvision.robot.picture import annotated
from ballvision.robot.pilot import Seen
from ballvision.sim.rescue import TASK, Simulation
from ballvision.sim.trial import Trial
from ballvision.sim.world import FRAME_S

_FILMED, _LONGEST_DELAY = 10, 10


def _filmed(simulation: Simulation, count: int, video: Path) -> list[Trial]:
    trials: list[Trial] = []
    with recording(video, 1 / max(simulation.delay, FRAME_S)) as record:

        def watch(seen: Seen, state: str) -> None:
            frame = cv2.resize(annotated(seen), None, fx=2, fy=2)
            write_caption(frame, f"trial {len(trials)}, {seen.look.taken_at:.1f} s: {state}")
            record(frame)

        for number in range(count):
            trials.append(simulation.trial(number, watch))
    return trials


def run_simulate(simulation: Simulation, count: int, video: Path | None, as_json: bool) -> None:
    if not 0 <= simulation.delay <= _LONGEST_DELAY:
        raise InputError(f"--delay: expected 0 to {_LONGEST_DELAY} seconds, got {simulation.delay}")
    if video:
        require_new(video, ".mp4")
    filmed = _filmed(simulation, min(count, _FILMED), video) if video else []
    others = simulation.trials(range(len(filmed), count))
    trials = list(progress(chain(filmed, others), count, "trial"))
    outcomes = Counter(trial.outcome for trial in trials)
    if as_json:
        results = [
            {
                "outcome": trial.outcome,
                "gap_m": round(trial.gap, 4),
                "bearing_deg": round(math.degrees(trial.bearing), 1),
                "label": trial.label,
                "seconds": round(trial.seconds, 2),
            }
            for trial in trials
        ]
        totals = {"trials": count, "reached": outcomes["reached"], "intended_gap_m": TASK.gap}
        say(json.dumps(totals | {"results": results}))
        return
    say(f"Reached a ball in {outcomes['reached']} of {count} trials.")
    for outcome in sorted(outcomes.keys() - {"reached"}):
        numbers = (str(k) for k, trial in enumerate(trials) if trial.outcome == outcome)
        say(f"  {outcome}: trial {', '.join(numbers)}")
    if video:
        say(f"Wrote {video}")
