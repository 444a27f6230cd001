"""ballvision plan"""

import json
from pathlib import Path

from ballvision.cli.console import counted, say
from ballvision.core.errors import InputError
from ballvision.data.places import read_places
from ballvision.planning.route import legs_of, shortest_route


def run_plan(file: Path, as_json: bool) -> None:
    places = read_places(file)[0]
    try:
        route = shortest_route(places)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    length = float(legs_of(places, route).sum())
    if as_json:
        say(json.dumps({"route": route, "length_m": round(length, 4)}))
        return
    stops = (f"row {row}: {places[row, 0]:g}, {places[row, 1]:g}" for row in route)
    say(*stops, f"{counted(len(route), 'ball')} in {length:.2f} m, from (0, 0).")
