"""Drawing detections on a picture."""

import zlib

import cv2

from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.core.detector import as_bgr

Color = tuple[int, int, int]
_COLORS: dict[str, Color] = {
    "silver": (255, 200, 0),
    "black": (255, 90, 255),
    "tennis": (60, 170, 255),
    "soccer": (80, 255, 255),
}
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_box(canvas: Image, box: Floats, color: Color, caption: str = "") -> None:
    scale = max(0.4, max(canvas.shape[:2]) / 1400)
    weight = max(1, round(scale * 1.6))
    left, top, right, bottom = (round(edge) for edge in box.tolist())
    cv2.rectangle(canvas, (left, top), (right, bottom), color, max(1, round(scale * 3.5)))
    if caption:
        (width, height), descent = cv2.getTextSize(caption, _FONT, scale, weight)
        height += descent + 2
        x = max(0, min(left, canvas.shape[1] - width))
        y = top if top >= height else min(bottom + height, len(canvas))
        cv2.rectangle(canvas, (x, y - height), (x + width, y), color, -1)
        cv2.putText(canvas, caption, (x, y - descent), _FONT, scale, (0, 0, 0), weight, cv2.LINE_AA)


def draw(image: Image, balls: Detections) -> Image:
    """A copy of the image with each ball's box, label and confidence."""
    return draw_onto(as_bgr(image).copy(), balls)


def draw_onto(canvas: Image, balls: Detections) -> Image:
    palette = list(_COLORS.values())
    for box, label, confidence in zip(
        balls.xyxy, balls.label.tolist(), balls.confidence, strict=True
    ):
        color = _COLORS.get(label, palette[zlib.crc32(label.encode()) % len(palette)])
        draw_box(canvas, box, color, f"{label} {confidence:.2f}")
    return canvas


def write_caption(canvas: Image, text: str) -> None:
    """In the bottom left corner."""
    (width, height), descent = cv2.getTextSize(text, _FONT, 0.6, 1)
    cv2.rectangle(
        canvas, (0, len(canvas) - height - descent - 8), (width + 8, len(canvas)), (0,), -1
    )
    cv2.putText(
        canvas, text, (4, len(canvas) - descent - 4), _FONT, 0.6, (255,) * 3, 1, cv2.LINE_AA
    )
