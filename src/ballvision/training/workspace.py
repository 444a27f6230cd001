"""The files of a fine-tuning run: its model, its report and, until it ends, its checkpoint."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from ballvision.core.errors import InputError
from ballvision.viz.report import is_report


@dataclass(frozen=True)
class Workspace:
    model: Path

    @property
    def report(self) -> Path:
        return self.model.with_suffix(".html")

    @property
    def folder(self) -> Path:
        return self.model.with_suffix(".training")

    def check(self) -> None:
        if self.model.suffix.lower() != ".onnx" or self.model.is_dir():
            raise InputError(f"{self.model}: expected the name of a file that ends in .onnx")
        if self.report.exists() and not is_report(self.report):
            raise InputError(f"{self.report}: the report would replace it. Choose another --out")

    def holds(self, fingerprint: str) -> bool:
        return (self.folder / f"{fingerprint}.pt").exists()

    def checkpoint(self, fingerprint: str, resume: bool) -> Path:
        """Named after the labels, so that a run on other labels never touches this one."""
        path = self.folder / f"{fingerprint}.pt"
        if path.exists() and not resume:
            raise InputError(
                f"{path}: holds a stopped run on these photos. "
                "Add --resume to go on, or delete it to start anew"
            )
        if resume and not path.exists():
            if any(self.folder.glob("[!.]*.pt")):
                raise InputError(
                    f"{self.folder}: the photos, labels, classes or method have changed since "
                    "that run stopped. Leave out --resume to start anew"
                )
            if self.model.exists() and not self.folder.exists():
                raise InputError(
                    f"{self.model}: its training has finished, so there is nothing to resume"
                )
        self.folder.mkdir(parents=True, exist_ok=True)
        return path

    def clear(self, checkpoint: Path) -> None:
        for path in (checkpoint, *self.folder.glob(".partial-*")):
            path.unlink()
        with contextlib.suppress(OSError):  # it still holds another run
            self.folder.rmdir()
