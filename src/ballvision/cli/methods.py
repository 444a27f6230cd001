"""ballvision methods"""

import json
from dataclasses import asdict

from ballvision.cli.console import say
from ballvision.papers.catalog import METHODS


def run_methods(as_json: bool) -> None:
    if as_json:
        say(json.dumps(list(map(asdict, METHODS))))
    else:
        width = max(len(method.name) for method in METHODS)
        say(*(f"{each.name:<{width}}  {each.paper}  {each.summary}" for each in METHODS))
