"""Names for the arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs return arrays of any number type, so the dtypes stay open.
Image = NDArray[Any]  # BGR uint8, (height, width, 3)
Floats = NDArray[Any]
Mask = NDArray[np.bool_]
Box = tuple[float, float, float, float]  # left, top, right, bottom
