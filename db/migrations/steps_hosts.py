"""The part of revision 0002 that concerns hosts."""


def upgrade() -> None:
    pass
