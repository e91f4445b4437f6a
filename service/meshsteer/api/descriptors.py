"""Each connection holds a file descriptor, and a process that has none left answers nobody."""

import logging
import sys
from contextlib import suppress

log = logging.getLogger(__name__)

_OWN_FILES = 64  # the database's connections, the listeners and the event loops
_STREAMS_SHARE = 0.75  # the rest is for reports, health checks and refusals
_MOST_DESCRIPTORS = 2**20  # where the hard limit is infinite


def make_room_for_streams(wanted: int) -> int:
    """Raise the process's limit on open files. Returns how many of the streams fit below it."""
    if sys.platform == "win32":
        return wanted
    import resource

    def finite(limit: int) -> int:
        return _MOST_DESCRIPTORS if limit == resource.RLIM_INFINITY else limit

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = finite(soft)
    if limit < finite(hard):
        with suppress(ValueError, OSError):  # the kernel may have a lower limit of its own
            resource.setrlimit(resource.RLIMIT_NOFILE, (finite(hard), hard))
            limit = finite(hard)
    fitting = max(1, int((limit - _OWN_FILES) * _STREAMS_SHARE))
    if fitting < wanted:
        log.warning("the limit on open files lowers max_streams", extra={"open_files": limit, "max_streams": fitting})
    return min(wanted, fitting)
