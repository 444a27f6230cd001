"""The 18 drives of Keča et al.'s section 7.5: a silver ball at six places, in three lights."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from ballvision.core.detector import Detector
from ballvision.ranging.locate import DIAMETERS
from ballvision.robot.kinematics import Pose
from ballvision.robot.loop import STALE_S
from ballvision.robot.pilot import Lookout, Pilot
from ballvision.robot.settings import Task
from ballvision.scenes import places, textures
from ballvision.scenes.balls import ball_material
from ballvision.scenes.lookalikes import wall
from ballvision.scenes.render import Rendering, render
from ballvision.scenes.sampling import with_headlight
from ballvision.scenes.scene import Ball, Floor, Light, Lighting, Panel, Scene
from ballvision.scenes.sensor import Sensor
from ballvision.sim.trial import LIMIT_S, Trial, judged_drive
from ballvision.sim.world import AHEAD, BODY, Setup, World, calibration_for, camera_at

SIZE = (640, 480)
TASK = Task(speed=0.09, search_turns=1)  # about as slow as the paper's robot
_CAMERA = Sensor(blur=0.7, shoulder=0.4, jpeg_quality=80)
_SENSORS = {  # the floor takes its tint and brightness from these
    "one bulb": replace(_CAMERA, exposure=0.3, balance=(0.6, 0.9, 1.2), noise=5),
    "two bulbs": replace(_CAMERA, exposure=0.7, balance=(0.6, 0.9, 1.2), noise=3),
    "flashlight": replace(_CAMERA, exposure=0.5, corners=(0.1, 0.1, 0.1), noise=4),
}
LIGHTS = tuple(_SENSORS)
PLACES = tuple(product((0.3, 0.4), (0.075, 0.0, -0.075)))  # from the camera
_RADIUS = 0.0225
_MOST_LOOKS = 12  # that a slow detector gets time for


@dataclass(frozen=True)
class Drive:
    light: str
    place: tuple[float, float]

    @property
    def _seed(self) -> list[int]:
        return [LIGHTS.index(self.light), PLACES.index(self.place)]

    def setup(self) -> Setup:
        """White floor and walls, as the paper's."""
        rng, is_torch = np.random.default_rng(self._seed), self.light == "flashlight"
        white = np.full(3, 0.9, np.float32)
        bearings = (2.0, 4.6)[: 1 + (self.light == "two bulbs")]
        lights = [
            Light(places.skyward(b, 0.85), white * 0.8 / len(bearings), 0.1) for b in bearings
        ]
        ambient = white * (0.08 if is_torch else 0.3)
        lighting = Lighting(ambient, lights, np.ones((2, 2), np.float32), 1)
        corners = places.ZONE * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
        walls = [Panel(wall(corners[k - 1], corners[k], 0.15), white) for k in range(4)]
        center = np.array([AHEAD + self.place[0], self.place[1], _RADIUS])
        ball = Ball("silver", center, _RADIUS, ball_material(rng, "silver"))
        floor = Floor(textures.painted(rng, white), 0.7, 1)
        scene = Scene(textures.any_backdrop(rng, ()), lighting, floor, walls, balls=[ball])
        setup = Setup(scene, Pose(), _SENSORS[self.light])
        headlight = partial(with_headlight, rise=0.3, depth=0.9)
        return replace(setup, headlight=headlight) if is_torch else setup

    def first_shot(self) -> Rendering:
        setup, camera = self.setup(), camera_at(Pose(), SIZE)
        rng = np.random.default_rng(self._seed)
        return render(setup.headlight(setup.scene, camera), camera, setup.sensor, rng)

    def made_with(self, detector: Detector, delay: float) -> Trial:
        """As in the paper, a slow detector's robot drives by its encoders between frames."""
        setup, victims = self.setup(), dict.fromkeys(detector.labels, DIAMETERS["silver"])
        world = World(setup, detector, delay, SIZE, np.random.default_rng(self._seed))
        pilot = Pilot(Lookout(calibration_for(SIZE), victims), BODY, TASK)
        limit, blind = LIMIT_S + _MOST_LOOKS * delay, STALE_S + delay
        return judged_drive(world, pilot, setup.scene.balls, TASK.gap, limit_s=limit, blind_s=blind)


DRIVES = tuple(Drive(light, place) for light, place in product(LIGHTS, PLACES))
