"""Short names for the array types of the search core."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
States = NDArray[np.uint8]
"""A row for each state of a space."""
