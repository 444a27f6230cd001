"""Who takes part in the comparison."""

from dataclasses import replace

from ballvision.detectors.hough import NAMED_HOUGHS
from ballvision.papers import keca, ribeiro
from ballvision.study.entrants import Entrant, circles
from ballvision.study.runner import Study


def nets(study: Study, family: str) -> list[Entrant]:
    return [net for net in map(study.net, study.profile.recipes) if net.family == family]


def of_paper(study: Study, paper: str) -> list[Entrant]:
    return [study.net(recipe) for recipe in study.profile.recipes if recipe.paper == paper]


def pixel_networks(study: Study) -> list[Entrant]:
    """As published, with k-means, and then with other layers."""
    published = of_paper(study, ribeiro.PAPER)
    epochs = study.profile.epochs[published[0].name]
    varied = ribeiro.layer_sweep()[: study.profile.variations - 1]
    return [*published, *(study.net(each, epochs) for each in varied)]


def variations(study: Study) -> list[Entrant]:
    """A U-Net as trained, and shrunk. Then, on a smaller budget, unchanged and with each idea."""
    profile = study.profile
    recipe = next(each for each in profile.recipes if each.name == profile.varied)
    base = study.net(recipe)
    shrunk = [study.compressed(base, pruned) for pruned in (None, 0.3, 0.6)]
    recipe = replace(recipe, tile_size=profile.variation_tile)
    varied = [replace(recipe, name=f"{recipe.name}+control"), *keca.ablations(recipe)]
    retrained = [study.net(each, profile.variation_epochs) for each in varied[: profile.variations]]
    return [base, *shrunk, *retrained]


def named_houghs(study: Study) -> list[Entrant]:
    return [circles(NAMED_HOUGHS[name]) for name in study.profile.houghs]


def everyone(study: Study) -> list[Entrant]:
    grid = keca.hough_grid()
    tuned = [each for kind in study.kinds for each in study.tuned(study.sweep(grid, kind), kind)]
    return [*map(study.net, study.profile.recipes), *named_houghs(study), *tuned, *study.ours()]
