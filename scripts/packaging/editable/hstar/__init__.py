"""What `import hstar` finds in an editable install, such as the checkout's `.venv`.

It brings `.build/hstar` up to date with the checkout, and gives way to that. So this install too
has only the one name, and runs just what a wheel would.
"""

import importlib
import runpy
import sys
from pathlib import Path

_PACKAGING = Path(__file__).parents[2]
_BUILD = _PACKAGING.parents[1] / ".build"

runpy.run_path(str(_PACKAGING / "assemble.py"))["refresh"](_BUILD / "hstar")
sys.path.insert(0, str(_BUILD))
del sys.modules[__name__]
importlib.import_module(__name__)
