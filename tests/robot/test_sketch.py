import subprocess
from pathlib import Path

import numpy as np
import pytest

BOARD = Path(__file__).with_name("arduino")
SKETCH = Path(__file__).parents[2] / "examples" / "wheel_pid"


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    program = tmp_path_factory.mktemp("sketch") / "board"
    includes = [f"-I{BOARD}", f"-I{SKETCH}"]
    subprocess.run(
        ["c++", "-Wall", "-Werror", *includes, BOARD / "board.cpp", "-o", program], check=True
    )

    def run(*lines):
        text = "\n".join(lines) + "\n"
        done = subprocess.run([program], input=text, capture_output=True, text=True, check=True)
        return np.array([line.replace("E", "").split() for line in done.stdout.splitlines()], int)

    return run


def test_it_holds_unequal_motors_at_their_speeds(board):
    ticks = board(*["V 200 -120\r"] * 100, "G 1")
    assert ticks[50:, :2].mean(axis=0) == pytest.approx([200, -120], abs=4)
    assert ticks[-1, 5:] == pytest.approx(ticks[:, :2].sum(axis=0) * 0.02, abs=5)
    assert ticks[-2:, 4].tolist() == [-1, 120]


@pytest.mark.parametrize("noise", ["", "V 200", "V 200 200 7", "V 200 200" + " " * 40 + "x"])
def test_it_stops_when_commands_cease(board, noise):
    powers = board(*["V 200 200"] * 20, *[noise] * 14)[:, 2:4]
    assert powers[19].all() and not powers[-1].any()
