"""Every method by name."""

from typing import Any

from ballvision.core.errors import InputError
from ballvision.core.recipes import Recipe
from ballvision.detectors.hough import NAMED_HOUGHS
from ballvision.papers import gu, keca, ribeiro, tennis, zhao
from ballvision.papers.laptop import for_a_laptop

RECIPES = {
    recipe.name: for_a_laptop(recipe)
    for paper in (keca, tennis, gu, zhao, ribeiro)
    for recipe in paper.PUBLISHED
}


def recipe_named(name: str) -> Recipe:
    if name.lower() in NAMED_HOUGHS:
        raise InputError(f"{name} needs no training. Use it as it is, with --model {name}")
    if name.lower() not in RECIPES:
        raise InputError(f"{name}: no such method: expected one of {', '.join(RECIPES)}")
    return RECIPES[name.lower()]


def methods() -> list[dict[str, Any]]:
    nets = [(r.name, r.paper, True, r.assumed, r.departures) for r in RECIPES.values()]
    houghs = [(name, keca.PAPER, False, ("a 5x5 median blur",), ()) for name in NAMED_HOUGHS]
    keys = ("name", "paper", "trains", "assumed", "departures")
    return [dict(zip(keys, row, strict=True)) for row in (*nets, *houghs)]
