"""Who takes part in the comparison."""

from dataclasses import replace

from ballvision.detectors.hough import NAMED_HOUGHS
from ballvision.papers import keca
from ballvision.study.entrants import Entrant, circles
from ballvision.study.runner import Study


def nets(study: Study, family: str) -> list[Entrant]:
    return [net for net in map(study.net, study.profile.recipes) if net.family == family]


def variations(study: Study, unet: Entrant) -> list[Entrant]:
    """The net unchanged and then with each of the paper's ideas, all on one smaller budget."""
    profile = study.profile
    recipe = next(each for each in profile.recipes if each.name == unet.name)
    recipe = replace(recipe, tile_size=profile.variation_tile)
    varied = [replace(recipe, name=f"{recipe.name}+control"), *keca.ablations(recipe)]
    return [study.net(each, profile.variation_epochs) for each in varied[: profile.variations]]


def named_houghs(study: Study) -> list[Entrant]:
    return [circles(NAMED_HOUGHS[name]) for name in study.profile.houghs]


def everyone(study: Study) -> list[Entrant]:
    grid = keca.hough_grid()
    tuned = [each for kind in study.kinds for each in study.tuned(study.sweep(grid, kind), kind)]
    return [*map(study.net, study.profile.recipes), *named_houghs(study), *tuned, *study.ours()]
