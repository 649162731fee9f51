import pytest

from scripts.lab.disk import IS_PRIVILEGED

needs_root = pytest.mark.skipif(
    not IS_PRIVILEGED, reason="mounts and namespaces need root on Linux"
)
