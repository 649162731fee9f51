"""The command `hstar`, which is also `python -m hstar`."""

from pipeline.__main__ import start

__all__ = ["start"]

if __name__ == "__main__":
    start()
