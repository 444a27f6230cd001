import math
import re
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import ballvision
from ballvision import Detections
from ballvision.core.errors import DeviceError, InputError
from ballvision.data.video import Video
from ballvision.ranging.locate import Sighting
from ballvision.robot.config import read_config
from ballvision.robot.interfaces import Look
from ballvision.robot.kinematics import Odometry, Pose
from ballvision.robot.loop import run
from ballvision.robot.pilot import Lookout, Pilot
from ballvision.robot.settings import Task
from ballvision.robot.tracker import Tracker
from ballvision.scenes.balls import ball_material
from ballvision.scenes.scene import Ball
from ballvision.sim.keca_drives import DRIVES
from ballvision.sim.trial import judged_drive
from ballvision.sim.world import BODY, World, calibration_for

SIZE = (320, 240)
EXAMPLE = Path(__file__).parents[2] / "examples" / "robot.toml"


def seen_at(place, label="silver"):
    return Sighting(label, place, 0.01, 0.022, None, True)


def test_ids_last_through_motion_and_misses():
    tracker, balls = Tracker(lambda place: True), [0.6 + 0.04j, 0.6 - 0.04j]
    for frame in range(12):
        pose = Pose(0.03 * frame, 0.1 * frame, 0.03 * frame, 0.1 * frame)
        shown = [] if frame in (5, 6, 7) else balls[:: 1 - 2 * (frame % 2)]
        tracks = tracker.update([seen_at(pose.to_robot(ball)) for ball in shown], frame / 10, pose)
        assert [track.id for track in tracks] == [balls.index(ball) + 1 for ball in shown]
        assert [track.is_confirmed for track in tracker.tracks] == [frame >= 2] * 2
    for frame in range(12, 24):
        tracker.update([], frame / 10, pose)
    assert not tracker.tracks


def test_a_rolling_ball_keeps_its_id_and_a_flicker_is_dropped():
    tracker = Tracker(lambda place: True)
    for frame in range(20):
        flicker = [seen_at(0.3)] * (frame == 3)
        tracker.update([seen_at(1 + 0.8j * frame / 30), *flicker], frame / 30, Pose())
    assert [track.id for track in tracker.tracks] == [1]


def test_odometry_remembers_where_a_frame_was_taken():
    odometry = Odometry(0.1)
    for second in range(4):
        odometry.advance(second, (-0.05, 0.05))
    assert (odometry.at(1.5).heading, odometry.pose.heading) == pytest.approx((2.5, 4))


def arena(*balls, delay=0.15, **task):
    """Each ball is its label, x, y and perhaps a radius."""
    rng, setup = np.random.default_rng(5), DRIVES[6].setup()
    placed = [
        Ball(label, np.array([x, y, radius]), radius, ball_material(rng, label))
        for label, x, y, radius in ((*ball, 0.0225)[:4] for ball in balls)
    ]
    setup = replace(setup, scene=replace(setup.scene, balls=placed))
    world = World(setup, ballvision.load("rescue"), delay, SIZE, rng)
    return world, Pilot(Lookout(calibration_for(SIZE)), BODY, Task(**task))


def test_silver_comes_before_a_nearer_black_and_a_fake():
    world, pilot = arena(("black", 0.25, 0), ("silver", 0.1, 0.3, 0.036), ("silver", -0.45, 0.1))
    trial = judged_drive(world, pilot, world.scene.balls[::2], 0.05)
    assert (trial.outcome, trial.label) == ("reached", "silver")


def test_it_drives_round_a_ball_in_its_way():
    world, pilot = arena(("black", 0.25, 0.05), ("silver", 0.55, -0.03))
    trial = judged_drive(world, pilot, world.scene.balls, 0.05)
    assert (trial.outcome, trial.label) == ("reached", "silver")


def test_the_judge_goes_by_the_truth():
    def outcome(real=0, gap=0.05, limit_s=60):
        world, pilot = arena(("silver", 0.3, 0), ("silver", -0.4, 0))
        return judged_drive(world, pilot, [world.scene.balls[real]], gap, limit_s=limit_s).outcome

    assert [outcome(), outcome(real=1), outcome(gap=0.08), outcome(limit_s=0.5)] == [
        "reached",
        "stopped at a fake",
        "off",
        "out of time",
    ]
    world, pilot = arena(("silver", 0.4, 0), ("black", 0.06, 0.09))  # beside it, out of view
    assert judged_drive(world, pilot, world.scene.balls, 0.05).outcome == "hit something"


def test_it_collects_them_all_with_the_black_one_last():
    balls = [("black", 0.25, -0.2), ("silver", -0.3, 0.2), ("silver", 0.3, 0.2)]
    world, pilot = arena(*balls, delay=0.2, pick_up=3)
    assert run(world, world, pilot, world, is_cancelled=lambda: world.now > 60)
    assert [ball.label for ball in world.collected] == ["silver", "silver", "black"]


def test_encoders_keep_unequal_motors_straight():
    def swerve(has_encoders):
        world, pilot = arena(("silver", 0.55, 0), steering=(0, 0, 0))
        world._strengths, world._slips = [0.95, 1.05], [0, 0]
        if not has_encoders:
            world.travelled = lambda: None
        run(world, world, pilot, world, is_cancelled=lambda: world.now > 1.8)
        return abs(world.pose.heading)

    assert swerve(True) < 0.05 < 0.15 < swerve(False)


@pytest.mark.parametrize("fault", ["camera", "detector", "exception"])
def test_the_wheels_stop_within_300_ms_of_a_fault(fault):
    world, pilot = arena(("silver", 0.55, 0))

    class Eyes:
        @property
        def frame_at(self):
            return min(world.now, 1 if fault == "camera" else math.inf)

        def look(self):
            if world.now < 1 or fault == "camera":
                return world.look()
            return {}["fault"] if fault == "exception" else None

    try:
        run(Eyes(), world, pilot, world, is_cancelled=lambda: world.now > 1.27)
    except KeyError:
        world.sleep(0.27)
    assert 0.8 < world.driving_s < 1.25 - 0.16  # the first frame's result comes at 0.16 s


@pytest.mark.parametrize("box", [(150, 100, 190, 140), (155, 0, 165, 9)])
def test_false_alarms_neither_prolong_the_search_nor_lead_it_away(box):
    world, _ = arena()
    pilot = Pilot(Lookout(calibration_for(SIZE)), BODY, Task(search_turns=2))
    frames, blank = count(), np.zeros((*SIZE[::-1], 3), np.uint8)
    alarms = [Detections.certain([box], ["ball"]), *[Detections()] * 24]
    world.shoot = lambda: Look(world.now, blank, alarms[next(frames) % 25])
    assert run(world, world, pilot, world, is_cancelled=lambda: world.now > 30)
    assert pilot.controller.state == "no ball found"
    assert world.pose.driven < 0.1 * math.ceil(next(frames) / 25)  # for each alarm


def test_a_cut_box_leaves_the_range_alone():
    tracker = Tracker(lambda place: True)
    tracker.update([seen_at(0.18)], 0, Pose())
    (track,) = tracker.update([seen_at(0.21)._replace(is_whole=False)], 0.1, Pose())
    assert (track.id, track.place) == (1, pytest.approx(0.18))


def test_a_reversed_encoder_is_named():
    world, pilot = arena(("silver", 0.55, 0))
    travelled = world.travelled
    world.travelled = lambda: (travelled()[0], -travelled()[1])
    with pytest.raises(DeviceError, match="right wheel"):
        run(world, world, pilot, world, is_cancelled=lambda: world.now > 5)


def test_a_distance_sensor_holds_it_back():
    world, pilot = arena(("silver", 0.55, 0), search_turns=1, turn_rate=2)
    world.clearance = lambda: 0.2 - world.pose.place.real
    run(world, world, pilot, world, is_cancelled=lambda: world.now > 2)
    assert 0.03 < world.pose.place.real < 0.1


def test_the_simulate_command(cli, tmp_path):
    (result,) = cli("simulate", "--trials", 6, "--seed", 2, "--json").lines
    assert result["trials"] == len(result["results"]) == 6 and result["reached"] >= 5
    (filmed,) = cli("simulate", "--trials", 1, "--seed", 2, "--json", "--video", "a.mp4").lines
    assert filmed["results"] == result["results"][:1] and Video(tmp_path / "a.mp4").length > 5


@pytest.fixture
def edited(tmp_path):
    calibration_for(SIZE).save(tmp_path / "camera.json")
    path = tmp_path / "robot.toml"

    def read(old="", new=""):
        text = EXAMPLE.read_text()
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8-sig", newline="\r\n")
        return read_config(path)

    return read


def test_an_ncnn_folder_is_looked_for_beside_the_file(edited, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/card.json").touch()
    assert edited('"rescue"', '"mine"').vision.model == str(tmp_path / "mine")


def test_letter_case_and_dashes_do_not_matter(edited):
    assert edited() == edited('[drive]\nkind = "gpio"', '[Drive]\nKind = "GPIO"')
    assert edited() == edited("wheel_base", "Wheel-Base")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("wheel_base", "wheelbase", "[body]: unknown key 'wheelbase': did you mean wheel_base?"),
        ("0.13", "130", "[body] wheel_base: expected 0.01 to 2 metres"),
        ("gap = 0.05", "gap = nan", "[task] gap: expected a number"),
        ("gap = 0.05", "gap = 0,05", "not TOML"),
        ("pick_up = 0", "pick_up = true", "[task] pick_up: expected a whole number"),
        ("[23, 24]", "[23, 17]", "[drive] right: pin 17 is already used by left"),
        ("[23, 24]", "[23, 40]", "[drive] right: expected 0 to 27"),
        ("right =", "left_encoder = [5, 6]\nright =", "missing right_encoder"),
        ("right =", "left_pulses = 5\nright_pulses = 6\nright =", "steps_per_metre"),
        ("speed = 0.2", "speed = 0.6", "full_speed is 0.5"),
        ('"camera.json"', '"gone.json"', "[camera] calibration"),
        ('kind = "gpio"', "", "[drive]: missing kind"),
        ("[task]", "[tasks]", "did you mean task?"),
    ],
)
def test_a_bad_setting_is_named(edited, old, new, named):
    with pytest.raises(InputError, match=f"robot.toml.*{re.escape(named)}"):
        edited(old, new)
