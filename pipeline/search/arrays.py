"""Short names for the array types of the search core."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Boards = NDArray[np.uint8]
"""Shape (boards, cells): tiles row by row, 0 for the blank."""
