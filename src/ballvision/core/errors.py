"""Errors that a user can mend. The command line shows them without a traceback."""

from importlib.util import find_spec


class BallvisionError(Exception):
    """The message names what is wrong and what was expected."""


class InputError(BallvisionError, ValueError):
    """A photo, video, array, label file or setting cannot be used."""


class ModelError(BallvisionError, ValueError):
    """A model name or file cannot be used."""


class DeviceError(BallvisionError):
    """A camera, a motor driver or a link does not work."""


class MissingExtraError(BallvisionError, ImportError):
    """An optional part of the install is missing."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra, ballvision[{extra}]. "
            f'In the repository, run: pip install ".[{extra}]"'
        )
