"""Which of a folder's photos may be labelled, without harm to the labels that it has."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ballvision.core.errors import InputError
from ballvision.data.checks import checked_claims
from ballvision.data.formats.recognize import read_labels
from ballvision.data.labels import Claim, Shape
from ballvision.data.survey import Survey
from ballvision.data.walk import files_under
from ballvision.labelling.sheets import Sheet

_MAY_LABEL_MANY = (".json", ".csv", ".tsv", ".xml", ".labels")


@dataclass(frozen=True)
class Entry:
    sheet: Sheet
    # Labels that we only show, because a labelme file beside them could come to disagree.
    locked_by: Path | None = None
    shapes: tuple[Shape, ...] = ()


@dataclass(frozen=True)
class Inventory:
    entries: list[Entry]
    classes: list[str]  # in use, commonest first
    problems: list[str]  # each names its file


def _stem(photo: Path) -> str:
    return str(photo.with_suffix("")).casefold()


def _owners(survey: Survey, file: Path) -> list[Path]:
    """The photos that a label file which does not load was meant for, going by its name."""
    with suppress(ValueError):
        if photo := survey.masks.get(file) or survey.photo_beside(file):
            return [photo]
    named = [
        p for p in survey.photos if file.stem.casefold() in (_stem(Path(p.name)), p.name.casefold())
    ]
    return [photo for photo in named if photo.parent == file.parent] or named


def take_inventory(folder: Path) -> Inventory:
    if not folder.is_dir():
        hint = ". Unpack it first" if folder.suffix.lower() == ".zip" else ""
        raise InputError(f"{folder}: expected a folder of photos{hint}")
    survey = Survey(folder, list(files_under(folder)))
    if not survey.photos:
        raise InputError(f"{folder}: found no photos")
    read_labels(survey)
    claims: dict[Path, list[Claim]] = defaultdict(list)
    for claim in survey.claims:
        claims[claim.photo].append(claim)
    checked = checked_claims(survey)

    problems = list(dict.fromkeys(problem.message for problem in survey.problems))
    faulty = {problem.file for problem in survey.problems}
    claiming = {claim.file for each in claims.values() for claim in each}
    skipped = {photo for photo in claims if photo not in checked}
    for file in sorted(faulty - claiming - set(survey.photos)):
        skipped.update(owners := _owners(survey, file))
        if not owners and file.suffix.lower() in _MAY_LABEL_MANY:
            skipped.update(photo for photo in survey.photos if photo not in claims)
            problems.append(
                f"{file} may hold labels: mend or move it, to label the photos that have none"
            )

    entries, stems = [], Counter(map(_stem, survey.photos))
    for photo in (photo for photo in survey.photos if photo not in skipped):
        own = claims.get(photo, [])
        if any(claim.file in faulty and claim.file.stem == photo.stem for claim in own):
            continue
        if foreign := [claim for claim in own if claim.format != "labelme"] or own[1:]:
            entries.append(Entry(Sheet(photo), foreign[0].file, tuple(checked[photo].shapes)))
        elif not own:
            entries.append(Entry(Sheet(photo, shares_stem=stems[_stem(photo)] > 1)))
        elif own[0].file not in faulty:
            entries.append(Entry(Sheet(photo, own[0].file)))
    names = Counter(shape.name for claim in checked.values() for shape in claim.shapes)
    return Inventory(entries, [name for name, _ in names.most_common()], problems)
