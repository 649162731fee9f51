"""What a command may do to its process, and the library may not do to a user's program."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""Imports, the compiler and a job's rows make many objects, and little garbage."""

is_command = False


def become_command() -> None:
    global is_command
    is_command = True
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def collect_garbage() -> None:
    """After dropping something large. A command's collector runs too seldom to be left to it."""
    if is_command:
        gc.collect()


def freeze_libraries() -> None:
    """Spare the collector all that exists by now, which shortens the exit most.

    None of it will be finalised, so this comes before a database is opened or a user's code runs.
    """
    if is_command:
        gc.freeze()
