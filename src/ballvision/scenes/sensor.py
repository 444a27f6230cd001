"""What a cheap camera does to the light that reaches it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.scenes.colors import GAMMA, log_uniform, tint


@dataclass(frozen=True)
class Sensor:
    """The defaults are a flawless camera. Lengths are pixels."""

    exposure: float = 1.0
    automatic: float = 0.0  # how far it pulls the frame's mean to mid-grey, 0 to 1
    balance: tuple[float, ...] = (1.0, 1.0, 1.0)
    corners: tuple[float, ...] = (1.0, 1.0, 1.0)  # vignetting and colour shading
    haze: float = 0.0
    bloom: float = 0.0
    saturation: float = 1.0
    gamma: float = GAMMA
    shoulder: float = 0.0  # 0 clips highlights hard, 1 rolls them off as a phone does
    blur: float = 0.0
    motion: tuple[float, float] = (0.0, 0.0)
    resolution: float = 1.0  # below 1, a smaller picture is enlarged to the frame
    noise: float = 0.0
    sharpening: float = 0.0
    jpeg_quality: int | None = None


def random_sensor(rng: Generator, automatic: bool = True) -> Sensor:
    """Turn `automatic` off for a photo, which has been exposed once already."""

    def sometimes(chance: float, low: float, high: float, otherwise: float = 0.0) -> float:
        return rng.uniform(low, high) if rng.random() < chance else otherwise

    return Sensor(
        exposure=float(np.exp(rng.normal(0, 0.5 if automatic else 0.3))),
        automatic=rng.uniform(0.3, 1) if automatic else 0.0,
        balance=tuple(tint(rng, sometimes(0.3, 0.1, 0.25, 0.05))),
        corners=tuple(tint(rng, sometimes(0.3, 0.1, 0.3)) * sometimes(0.5, 0.25, 1, 1)),
        haze=sometimes(0.3, 0.03, 0.5, log_uniform(rng, 0.001, 0.02)),
        bloom=sometimes(0.5, 0.02, 0.25),
        saturation=sometimes(0.6, 0.55, 1.25, 1),
        gamma=rng.uniform(1.5, 2.5),
        shoulder=sometimes(0.5, 0.3, 1),
        blur=sometimes(0.12, 0.8, 1.6, rng.uniform(0.1, 0.6)),
        motion=(sometimes(0.12, -7, 7), sometimes(0.06, -4, 4)),
        resolution=sometimes(0.22, 0.45, 0.8, 1),
        noise=log_uniform(rng, 0.4, 7),
        sharpening=sometimes(0.5, 0.2, 1.6),
        jpeg_quality=int(rng.integers(35, 96)) if rng.random() < 0.65 else None,
    )


def _through_lens(light: Floats, sensor: Sensor) -> Floats:
    size = light.shape[1::-1]
    coarse = cv2.resize(light, (32, 24), interpolation=cv2.INTER_AREA)
    if sensor.bloom:
        glow = cv2.resize(cv2.GaussianBlur(coarse, (3, 3), 0.7), size)
        light = cv2.addWeighted(light, 1 - sensor.bloom, glow, sensor.bloom, 0)
    if any(sensor.motion):
        streak = np.zeros((9, 9), np.float32)
        steps = np.rint(4 + np.linspace(-0.5, 0.5, 16)[:, None] * sensor.motion).astype(int)
        np.add.at(streak, tuple(steps.clip(0, 8).T[::-1]), 1 / 16)
        light = cv2.filter2D(light, -1, streak)
    if sensor.blur:
        light = cv2.GaussianBlur(light, (0, 0), sensor.blur)
    mean = float(np.minimum(coarse, 2).mean()) + 1e-4
    gain = sensor.exposure * min(0.3 / mean, 8) ** sensor.automatic
    mix = np.eye(3) * sensor.saturation + (1 - sensor.saturation) / 3
    light = cv2.transform(
        light, np.column_stack([mix * (1 - sensor.haze), [sensor.haze * mean] * 3])
    )
    outward = (np.linspace(-1, 1, 9) ** 2 + np.linspace(-1, 1, 9)[:, None] ** 2)[..., None] / 2
    shading = np.power(sensor.corners, outward - 0.3) * sensor.balance * gain
    return light * cv2.resize(shading.astype(np.float32), size)


def develop(light: Floats, sensor: Sensor, rng: Generator) -> Image:
    size = light.shape[1::-1]
    light = _through_lens(light, sensor)
    if sensor.resolution < 1:
        light = cv2.resize(light, None, fx=sensor.resolution, fy=sensor.resolution)
    # Square roots from 0 to 2 index the tone curve, leaving room for highlights four times white.
    codes = cv2.convertScaleAbs(np.sqrt(np.maximum(light, 0)), alpha=127.5)
    levels = (np.arange(256) / 127.5) ** 2
    levels += (np.tanh(levels * 1.1) - levels.clip(0, 1)) * sensor.shoulder - (levels - 1).clip(0)
    image: Image = cv2.LUT(codes, (255 * levels.clip(0) ** (1 / sensor.gamma)).astype(np.float32))
    if sensor.sharpening:
        soft = cv2.GaussianBlur(image, (5, 5), 1.1)
        image = cv2.addWeighted(image, 1 + sensor.sharpening, soft, -sensor.sharpening, 0)
    if sensor.noise:
        grain = np.frombuffer(rng.bytes(image.size), np.int8).reshape(image.shape)
        image += cv2.GaussianBlur(grain.astype(np.float32), (3, 3), 0.5) * (sensor.noise / 48)
    image = cv2.convertScaleAbs(np.maximum(image, 0))
    if sensor.jpeg_quality:
        _, encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, sensor.jpeg_quality))
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return cv2.resize(image, size)
