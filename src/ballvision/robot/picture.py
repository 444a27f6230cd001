"""A frame with what the robot made of it."""

from ballvision.core.arrays import Image
from ballvision.core.overlay import draw_box
from ballvision.robot.pilot import Seen

_REAL, _UNSURE, _FAKE = (90, 220, 60), (200, 200, 200), (110, 110, 255)


def annotated(seen: Seen) -> Image:
    canvas = seen.look.image.copy()
    for box, track in zip(seen.look.balls.xyxy, seen.tracks, strict=True):
        if track.is_fake:
            draw_box(canvas, box, _FAKE, f"#{track.id} fake")
        else:
            caption = f"#{track.id} {track.label} {track.sighting.range:.2f} m"
            draw_box(canvas, box, _REAL if track.is_confirmed else _UNSURE, caption)
    return canvas
