"""ballvision doctor"""

import json
from pathlib import Path

from ballvision.cli.console import say
from ballvision.robot.doctor import examine


def run_doctor(file: Path | None, model: str, camera: str | None, as_json: bool) -> bool:
    """Whether it found no problem."""
    findings = []
    for finding in examine(file, model, camera):
        findings.append(finding)
        if not as_json:
            fix = [f"{'':8}{finding.fix}"] if finding.fix else []
            say(f"{finding.verdict:<8}{finding.subject}: {finding.detail}", *fix)
    if as_json:
        say(json.dumps([finding._asdict() for finding in findings]))
    return all(finding.verdict != "problem" for finding in findings)
