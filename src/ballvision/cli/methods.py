"""ballvision methods"""

import json

from ballvision.cli.console import say
from ballvision.papers.catalog import methods


def run_methods(as_json: bool) -> None:
    if as_json:
        say(json.dumps(methods()))
        return
    width = max(len(method["name"]) for method in methods())
    for method in methods():
        use = "train --method" if method["trains"] else "detect --model"
        say(f"{method['name']:<{width}}  {method['paper']:<9}  for {use}")
