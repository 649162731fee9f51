"""Published data sets, which are kept outside the repository."""

import pytest

from scripts.benchmarks.reference import REFERENCE

needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason=f"{REFERENCE} is absent")
