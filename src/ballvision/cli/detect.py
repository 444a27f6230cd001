"""ballvision detect"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ballvision.cli.console import complain, counted, progress, say
from ballvision.core.detections import Detections
from ballvision.core.errors import BallvisionError
from ballvision.core.overlay import draw_onto
from ballvision.core.parallel import ahead
from ballvision.data.photos import read_photo, write_photo
from ballvision.data.searching import search_frames, search_photo
from ballvision.data.sources import CopyNames, Source, sources_in
from ballvision.data.video import Video, recording
from ballvision.detectors.loading import Loaded
from ballvision.ranging.calibration import read_calibration
from ballvision.ranging.locate import diameters_of, locate

Size = tuple[int, int]


class Found(NamedTuple):
    size: Size
    balls: Detections
    records: list[dict[str, Any]]  # of those balls
    fakes: list[dict[str, Any]] | None  # None without a camera file


def _described(ball: dict[str, Any]) -> str:
    line = (
        f"  {ball['label']:<7} {ball['confidence']:.2f}  at ({ball['center'][0]:.0f}, "
        f"{ball['center'][1]:.0f})  radius {ball['radius']:.0f} px"
    )
    if "range_m" in ball:
        side = "right" if ball["bearing_deg"] < 0 else "left"
        return f"{line}  {ball['range_m']:.3f} m, {abs(ball['bearing_deg']):.1f} degrees {side}"
    return f"{line}  rejected: {ball['fault']}" if "fault" in ball else line


class DetectRun:
    def __init__(
        self,
        detector: Loaded,
        as_json: bool,
        save: Path | None,
        frames: int | None,
        camera_file: Path | None = None,
        diameter: float | None = None,
    ) -> None:
        self._calibration = read_calibration(camera_file) if camera_file else None
        self._diameters = diameters_of(detector.labels, diameter)
        self._detector, self._as_json, self._save, self._frames = detector, as_json, save, frames
        self._totals: Counter[str] = Counter()

    def over(self, names: Sequence[str]) -> bool:
        """Process everything that can be read. Returns whether that was all of it."""
        if self._save:
            self._save.mkdir(parents=True, exist_ok=True)
        sources: list[Source] = []
        for name in names:
            self._attempt(lambda: sources.extend(sources_in(name, self._fail)))  # noqa: B023
        for job in progress(self._jobs(sources), len(sources), "file"):
            self._attempt(job)
        if not self._as_json and self._totals["photo"] + self._totals["frame"]:
            self._summarize()
        return not self._totals["failure"]

    def _attempt(self, job: Callable[[], object]) -> None:
        try:
            job()
        except BrokenPipeError:
            raise
        except (BallvisionError, OSError) as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._totals["failure"] += 1
        complain(error)

    def _jobs(self, sources: list[Source]) -> Iterator[Callable[[], None]]:
        """In order, while the next photos are searched on other cores."""
        names = CopyNames(self._save) if self._save else None
        named = [(source, names.claim(source) if names else None) for source in sources]
        photos = ((source.path, copy) for source, copy in named if source.kind == "photo")
        searches = ahead(lambda photo: self._search_photo(*photo), photos)
        for source, copy in named:
            if source.kind == "photo":
                yield partial(self._report_photo, source.path, next(searches).result)
            else:
                yield partial(self._search_video, source, copy)

    def _judged(self, balls: Detections, size: Size, source: object) -> Found:
        records = balls.records()
        if not self._calibration:
            return Found(size, balls, records, None)
        self._calibration.check_size(size, source)
        sightings = locate(balls, self._calibration, self._diameters)
        pairs = list(zip(records, sightings, strict=True))
        real = [record | each.record() for record, each in pairs if not each.fake]
        fakes = [record | {"fault": each.fake} for record, each in pairs if each.fake]
        return Found(
            size, balls[[row for row, s in enumerate(sightings) if not s.fake]], real, fakes
        )

    def _search_photo(self, path: Path, copy: Path | None) -> Found:
        size, balls = search_photo(self._detector, path)
        found = self._judged(balls, size, path)
        if copy:
            write_photo(copy, draw_onto(read_photo(path), found.balls))
        return found

    def _report_photo(self, path: Path, result: Callable[[], Found]) -> None:
        self._report(str(path), None, result())

    def _search_video(self, source: Source, copy: Path | None) -> None:
        size = self._calibration.size if self._calibration else None
        video = Video(int(source.path.name) if source.kind == "camera" else source.path, size)
        length = min(filter(None, (video.length, self._frames)), default=0)
        frames = islice(video, self._frames)
        searched = search_frames(self._detector, frames, is_live=source.kind == "camera")
        with ExitStack() as stack:
            record = stack.enter_context(recording(copy, video.rate)) if copy else None
            for number, (frame, balls) in enumerate(progress(searched, length, "frame")):
                found = self._judged(balls, (frame.shape[1], len(frame)), video.name)
                self._report(video.name, number, found)
                if record:
                    record(draw_onto(frame, found.balls))

    def _report(self, source: str, frame: int | None, found: Found) -> None:
        size, balls, records, fakes = found
        self._totals.update({"photo" if frame is None else "frame": 1, "ball": len(balls)})
        if self._as_json:
            line = {"source": source, "frame": frame or 0, "width": size[0], "height": size[1]}
            say(json.dumps(line | {"balls": records} | ({} if fakes is None else {"fakes": fakes})))
            return
        where = source if frame is None else f"{source}, frame {frame}"
        details = map(_described, records + (fakes or []))
        say(f"{where}: {counted(len(balls), 'ball') if records else 'no ball'}", *details)

    def _summarize(self) -> None:
        totals = self._totals
        seen = " and ".join(
            counted(totals[noun], noun) for noun in ("photo", "frame") if totals[noun]
        )
        summary = f"Found {counted(totals['ball'], 'ball')} in {seen}."
        if totals["failure"]:
            summary += f" {counted(totals['failure'], 'input')} failed."
        say(summary + (f" Annotated copies are in {self._save}" if self._save else ""))
