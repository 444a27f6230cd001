"""Drives in random rescue zones, on every core."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context

import cv2
import numpy as np

from ballvision.detectors.loading import load
from ballvision.ranging.locate import DIAMETERS
from ballvision.robot.loop import Watch
from ballvision.robot.pilot import Lookout, Pilot
from ballvision.robot.settings import Task
from ballvision.sim.trial import Trial, judged_drive
from ballvision.sim.world import BODY, World, calibration_for
from ballvision.sim.zones import random_zone

SIZE, TASK = (320, 240), Task()
_MOST_WORKERS, _TRIALS_A_WORKER = 8, 3
_loaded = cache(load)


@dataclass(frozen=True)
class Simulation:
    model: str = "rescue"
    seed: int = 0
    delay: float = 0.15

    def trial(self, number: int, watch: Watch = lambda seen, state: None) -> Trial:
        """It depends on no other trial."""
        rng, detector = np.random.default_rng([self.seed, number]), _loaded(self.model)
        setup = random_zone(rng)
        victims = dict.fromkeys(detector.labels, DIAMETERS["silver"])
        pilot = Pilot(Lookout(calibration_for(SIZE), victims), BODY, TASK)
        real = [ball for ball in setup.scene.balls if ball not in setup.fakes]
        world = World(setup, detector, self.delay, SIZE, rng)
        return judged_drive(world, pilot, real, TASK.gap, watch)

    def trials(self, numbers: range) -> Iterator[Trial]:
        """In order."""
        _loaded(self.model)  # a wrong name shows here, and not in each worker
        workers = min(os.cpu_count() or 1, _MOST_WORKERS, len(numbers) // _TRIALS_A_WORKER)
        if workers < 2:
            yield from map(self.trial, numbers)
            return
        with ProcessPoolExecutor(workers, get_context("spawn"), _start_worker) as pool:
            yield from pool.map(self.trial, numbers)


def _start_worker() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
