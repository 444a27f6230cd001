"""make badges REPO=owner/name: point the notebooks' Colab links at that GitHub repository."""

import re
import sys
from pathlib import Path

notebooks, new = Path(sys.argv[1]), sys.argv[2]
if not re.fullmatch(r"[\w-]+/[\w.-]+", new, re.ASCII):
    sys.exit(f"error: expected REPO=owner/name, got {new!r}")
address = notebooks / "repository.txt"
old = address.read_text().strip()
for notebook in sorted(notebooks.glob("*.ipynb")):
    text = notebook.read_text(encoding="utf-8")
    text = re.sub(rf"(/github/|/github\.com/){re.escape(old)}(?=[/ ])", rf"\g<1>{new}", text)
    notebook.write_text(text, encoding="utf-8")
address.write_text(f"{new}\n")
