"""Known ways for an install to fail on a Raspberry Pi, each with its fix. It imports no library."""

Traps = dict[str, str]  # from words of the error to the fix; "" matches any
_NEW_NUMPY = (
    "pip has replaced the system's NumPy, which this was built for. In the virtual environment, "
    'run: pip uninstall numpy; pip install "opencv-python-headless<4.12"'
)
_SYSTEM_PACKAGES = "Make the virtual environment with: python3 -m venv --system-site-packages"

PICAMERA2: Traps = {
    "numpy": _NEW_NUMPY,
    "libcamera": _SYSTEM_PACKAGES,
    "": f"Run: sudo apt install python3-picamera2. {_SYSTEM_PACKAGES}",
}
ONNXRUNTIME: Traps = {
    "illegal instruction": (
        "This build is not for this processor, as with 1.21.0 on a Pi 4. "
        "Run: pip install --upgrade onnxruntime"
    ),
    "": "Run: pip install onnxruntime. It has builds only for 64-bit systems",
}
OPENCV: Traps = {
    "libgl": "That is the desktop build. Run: pip uninstall opencv-python; pip install .",
    "numpy": 'OpenCV 5 needs NumPy 2. Run: pip install "opencv-python-headless<4.12"',
    "": "Run: pip install opencv-python-headless",
}
LGPIO: Traps = {"": 'Only lgpio drives the pins of a Pi 5. Run: pip install ".[pi]"'}
PI_EXTRA: Traps = {"": 'In the repository, run: pip install ".[pi]"'}
TORCH: Traps = {
    "": "A robot needs no torch, and 2.6.0 dies on a Pi 4. Run: pip uninstall torch",
}
ROBOMASTER: Traps = {
    "audioop": "The SDK needs a module that Python 3.13 dropped. Run: pip install audioop-lts",
    "": (
        "DJI publishes the SDK only for Python 3.8 and older: build it and its libmedia_codec "
        "from github.com/dji-sdk/RoboMaster-SDK"
    ),
}


def fix_for(traps: Traps, error: str) -> str:
    return next(fix for words, fix in traps.items() if words in error.lower())
