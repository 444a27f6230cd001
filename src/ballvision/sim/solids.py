"""What a robot can run into, seen from above."""

import numpy as np

from ballvision.scenes.scene import Ball, Scene


def place_of(ball: Ball) -> complex:
    return complex(*ball.position[:2])


class Solids:
    def __init__(self, scene: Scene) -> None:
        feet = [panel.corners[panel.corners[:, 2] == 0] @ (1, 1j, 0) for panel in scene.panels]
        self._edges = np.array([foot for foot in feet if len(foot) == 2]).reshape(-1, 2).T
        self._balls = [(place_of(ball), ball.radius) for ball in scene.balls]

    def room(self, place: complex, with_balls: bool = True) -> float:
        """The distance to the nearest wall, rim, obstacle or ball."""
        start, end = self._edges
        along = ((place - start) / (end - start)).real.clip(0, 1)
        walls = np.abs(start + (end - start) * along - place).min(initial=np.inf)
        balls = (abs(center - place) - radius for center, radius in self._balls if with_balls)
        return min([float(walls), *balls])
