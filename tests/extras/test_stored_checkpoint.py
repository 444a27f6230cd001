from pathlib import Path

import pytest
from torch import nn

from ballvision.training.checkpoint import Checkpoint
from ballvision.training.schedule import Schedule

STORED = Path(__file__).parents[1] / "stored"


def test_checkpoint_version_1():
    """Never remake the file: it stands for the runs that users have stopped."""
    task, schedule = nn.Sequential(nn.Conv2d(1, 2, 1), nn.BatchNorm2d(2)), Schedule(steps=4)
    optimizer = schedule.optimizer(task)
    state = Checkpoint.restore(STORED / "checkpoint-1.pt", schedule.settings(), task, optimizer)
    assert (state.step, state.progress) == (2, 0.5)
    assert state.best_record == {"step": 1, "progress": 0.25, "merit": 1}
    kernels, others = (part["state"] for part in optimizer.state_dict())
    assert kernels[0]["momentum_buffer"][0].item() == pytest.approx(5.725e-6, rel=1e-3)
    for tensor, expected in [
        (state.best["0.weight"], [0.9975, -1.9988]),
        (task[0].weight, [0.9951, -1.9975]),
        (task[1].running_var, [1.1258, 2.0758]),
        (others[1]["exp_avg"], [1.4007, 1.4007]),
    ]:
        assert tensor.flatten().tolist() == pytest.approx(expected, abs=1e-4)
