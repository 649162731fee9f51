"""The array types of the search core."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
States = NDArray[np.uint8]
"""A row for each state of a space."""


def row_keys(rows: Array) -> Array:
    """Each row as one value, so that NumPy can sort and search whole rows."""
    return np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
