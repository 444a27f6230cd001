"""Motors, encoders and a servo gripper on a Raspberry Pi's pins."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ballvision.core.errors import DeviceError, require_extra
from ballvision.robot.config import Gpio
from ballvision.robot.interfaces import Drive
from ballvision.robot.kinematics import Wheels


class _Pulses:
    """A one-wire encoder, as on fischertechnik's motors. The motor's power tells the direction."""

    def __init__(self, wire: Any, motor: Any) -> None:
        self.steps, self._direction, self._motor = 0, 1, motor
        wire.when_activated = self._count

    def _count(self) -> None:
        if power := self._motor.value:
            self._direction = 1 if power > 0 else -1
        self.steps += self._direction


class GpioDrive(Drive):
    def __init__(self, settings: Gpio, stack: ExitStack) -> None:
        import gpiozero

        def opened(key: str, device: Any, *pins: int, **options: Any) -> Any:
            try:
                return stack.enter_context(device(*pins, **options))
            except gpiozero.BadPinFactory:
                raise DeviceError(
                    "[drive] no GPIO pins were found. On a Pi, run: pip install lgpio"
                ) from None
            except Exception as error:  # each pin library raises its own kind
                raise DeviceError(f"[drive] {key}, pins {list(pins)}: {error}") from None

        self._settings, self._motors, self._encoders = settings, [], []
        for side in ("left", "right"):
            pins, enable, encoder, pulses = (
                getattr(settings, side + part) for part in ("", "_enable", "_encoder", "_pulses")
            )
            if settings.driver == "phase-enable":
                self._motors.append(opened(side, gpiozero.PhaseEnableMotor, *pins))
            else:
                self._motors.append(opened(side, gpiozero.Motor, *pins, enable=enable))
            if encoder:  # by default it would stick at 16 steps
                counter = opened(f"{side}_encoder", gpiozero.RotaryEncoder, *encoder, max_steps=0)
                self._encoders.append(counter)
            elif pulses is not None:
                wire = opened(f"{side}_pulses", gpiozero.DigitalInputDevice, pulses, pull_up=True)
                self._encoders.append(_Pulses(wire, self._motors[-1]))
        self._servo = None
        if settings.servo is not None:
            self._servo = opened("servo", gpiozero.Servo, settings.servo, initial_value=None)

    def set_speeds(self, left: float, right: float) -> None:
        full, least = (
            max(self._settings.full_speed, abs(left), abs(right)),
            self._settings.least_power,
        )
        for motor, speed in zip(self._motors, (left, right), strict=True):
            power = min(1, least + (1 - least) * abs(speed) / full)
            motor.value = math.copysign(power, speed) if speed else 0

    def travelled(self) -> Wheels | None:
        if not (steps := self._settings.steps_per_metre):
            return None
        return self._encoders[0].steps / steps, self._encoders[1].steps / steps

    def grip(self, is_closed: bool) -> None:
        if self._servo:
            settings = self._settings
            self._servo.value = settings.servo_closed if is_closed else settings.servo_open


@contextmanager
def open_gpio(settings: Gpio) -> Iterator[GpioDrive]:
    require_extra("pi", "Driving motors", "gpiozero")
    with ExitStack() as stack:
        yield GpioDrive(settings, stack)
