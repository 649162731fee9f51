"""Standard input and pipes, copied to files: readers look ahead, and some formats need to seek."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from pipeline.errors import InputError

_STANDARD_INPUT = Path("-")


@contextmanager
def as_files(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """An error that names a copy is made to name what the user gave."""
    if paths.count(_STANDARD_INPUT) > 1:
        raise InputError("standard input can be read only once")
    with tempfile.TemporaryDirectory() as folder:
        files, names = list(paths), {}
        for index, path in enumerate(paths):
            is_standard = path == _STANDARD_INPUT
            if is_standard or not path.is_file():
                files[index] = copy = Path(
                    folder, str(index), "stdin" if is_standard else path.name
                )
                names[str(copy)] = "standard input" if is_standard else str(path)
                copy.parent.mkdir()
                with (
                    nullcontext(sys.stdin.buffer) if is_standard else path.open("rb") as stream,
                    copy.open("wb") as file,
                ):
                    shutil.copyfileobj(stream, file)
        try:
            yield files
        except InputError as error:
            message = str(error)
            for copy_name, name in names.items():
                message = message.replace(copy_name, name)
            raise InputError(message) from None
