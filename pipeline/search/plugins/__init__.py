"""Users' Python files: loading them, seeing what they read, and stopping them."""

from pipeline.search.plugins.loading import (
    Plugins,
    Reference,
    blame,
    file_of,
    pin,
    require_distinct,
)

__all__ = ["Plugins", "Reference", "blame", "file_of", "pin", "require_distinct"]
