"""Hatch's build hook: a wheel holds what `assemble` makes."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Assembly(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            self._package = TemporaryDirectory()  # it lasts as long as this hook
            assemble = runpy.run_path(str(Path(__file__).with_name("assemble.py")))["assemble"]
            assemble(Path(self._package.name))
            build_data["force_include"][self._package.name] = "hstar"
