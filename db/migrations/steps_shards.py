"""The part of revision 0002 that concerns shards."""


def upgrade() -> None:
    pass
