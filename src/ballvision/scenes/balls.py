"""The kinds of ball, and what each may be made of."""

from numpy.random import Generator

from ballvision.scenes.colors import grey, hsv, log_uniform, new_seed, pick, tint
from ballvision.scenes.scene import Material, Pattern

LABELS = ("silver", "black", "tennis", "soccer")
STRIPED = "striped"  # never in the shipped net's training, so that it can stand for a new ball
VICTIM_RADIUS = (0.020, 0.025)
TENNIS_RADIUS = 0.0335
GOLF_RADIUS = 0.021
FOOTBALL_RADIUS = 0.11


def _silver(rng: Generator) -> Material:
    color, seed = grey(rng, 0.75, 0.97) * tint(rng, 0.04), new_seed(rng)
    draw = rng.random()
    if draw < 0.45:  # polished steel or plating
        roughness = log_uniform(rng, 0.015, 0.12)
        return Material(color * rng.uniform(0.5, 1.1), metal=1, roughness=roughness, seed=seed)
    if draw < 0.9:  # foil
        metal, roughness = rng.uniform(0.55, 1), rng.uniform(0.06, 0.3)
        crinkle = log_uniform(rng, 0.08, 0.6)
        return Material(color, "mottled", metal, roughness=roughness, crinkle=crinkle, seed=seed)
    metal, roughness = rng.uniform(0.5, 0.95), rng.uniform(0.15, 0.4)  # silver paint
    crinkle = rng.uniform(0, 0.1)
    return Material(color * 0.8, metal=metal, roughness=roughness, crinkle=crinkle, seed=seed)


def _black(rng: Generator) -> Material:
    patterns: tuple[Pattern, ...] = ("plain", "seam", "mottled")
    return Material(
        hsv(rng, (0, 360), (0, 0.15), (0.06, 0.24)),
        pick(rng, patterns),
        gloss=log_uniform(rng, 0.05, 1.2),
        roughness=log_uniform(rng, 0.04, 0.5),
        crinkle=pick(rng, (0, 0, rng.uniform(0.03, 0.3))),
        seed=new_seed(rng),
    )


def _tennis(rng: Generator) -> Material:
    worn = rng.random() < 0.3
    color = hsv(rng, (52, 86), (0.3, 0.6) if worn else (0.5, 0.9), (0.7, 1))
    # The dye is fluorescent, so it gives back more than white paint would.
    color = color * log_uniform(rng, 0.85, 1.9)
    if rng.random() < 0.14:  # so bright that the sensor's channels spill into each other
        color = (color + color.max() * rng.uniform(0.1, 0.35)) * rng.uniform(1.5, 3)
    return Material(color, "felt", seed=new_seed(rng))


def _soccer(rng: Generator) -> Material:
    gloss, roughness, seed = rng.uniform(0.1, 1.2), rng.uniform(0.08, 0.35), new_seed(rng)
    draw = rng.random()
    if draw < 0.33:  # an orange golf ball, or a plain match ball
        color = hsv(rng, (6, 32), (0.7, 1), (0.85, 1)) * rng.uniform(1, 1.6)
        dimples = rng.uniform(0, 0.06)
        return Material(color, gloss=gloss, roughness=roughness, crinkle=dimples, seed=seed)
    if draw < 0.6:
        color = grey(rng, 0.8, 1)
    else:
        hues = (40, 68) if draw < 0.85 else pick(rng, ((-10, 35), (0, 360)))
        color = hsv(rng, hues, (0.55, 1), (0.7, 1))
    patterns: tuple[Pattern, ...] = ("panels", "swirls")
    return Material(color, pick(rng, patterns), gloss=gloss, roughness=roughness, seed=seed)


def _striped(rng: Generator) -> Material:
    color = hsv(rng, (215, 225), (0.8, 0.9), (0.7, 0.85))
    return Material(color, "stripes", gloss=0.4, roughness=0.2, seed=new_seed(rng))


def ball_material(rng: Generator, label: str) -> Material:
    usual = {"silver": _silver, "black": _black, "tennis": _tennis, "soccer": _soccer}
    return (usual | {STRIPED: _striped})[label](rng)
