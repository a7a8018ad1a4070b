"""Starting once for many trials (docs/sdk-protocol.md, "Staying between trials")."""

from __future__ import annotations

import os
import sys

from . import _state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from socket import socket


def start(main: Callable[[], object], *, reentrant: bool = False) -> None:
    """Runs `main`, and declares that all before this call is start-up, the same on every run.

    An experiment then pays for the start-up once, and runs `main` in a forked copy for each trial. Call it
    last; seed generators, and draw from them, inside `main`. With `reentrant`, `main` keeps nothing in memory
    from one call to the next but declared state, so it is simply called again.
    """
    may_stay = "ELSEWISE_WARM" in os.environ and _is_at_rest(reentrant)
    sys.dont_write_bytecode |= may_stay  # a .pyc file would count as something that the trial left behind
    line = _offer() if may_stay else None
    if line is None:
        main()
        return

    import atexit  # noqa: F401
    import gc

    from . import _call, _random, _wire  # noqa: F401 (so that no trial has to load them)

    initial = _state.attach({})
    _flush()
    gc.freeze()  # or a collection in each child would copy the whole heap
    while True:
        status = _status_of(main) if reentrant else _in_child(main)
        if reentrant:
            _state.apply(initial)
            if not _is_at_rest(reentrant):
                os._exit(status)
        line.sendall(b"%d\n" % status)
        if not line.recv(16):
            os._exit(0)


def _offer() -> socket | None:
    import socket

    line = socket.socket(socket.AF_UNIX)
    line.settimeout(None)
    line.connect(os.environ.pop("ELSEWISE_WARM"))
    if line.recv(16):
        return line
    line.close()
    return None


def _is_at_rest(may_hold_sockets: bool) -> bool:
    """A thread would not survive a fork, and an open file's position would carry over to the next trial."""
    threading = sys.modules.get("threading")
    if threading and threading.active_count() > 1:
        return False
    held = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd") if int(name) > 2]
    return not any(map(os.path.isfile if may_hold_sockets else os.path.exists, held))


def _in_child(main: Callable[[], object]) -> int:
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return 128 - status if status < 0 else status
    import atexit
    import gc

    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()  # as Python does for `random`, or every trial would be the same sample
    status = _status_of(main)
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    gc.collect()  # closes the files that `main` left open
    _flush()
    os._exit(status)


def _status_of(main: Callable[[], object]) -> int:
    """The status that the interpreter would exit with."""
    try:
        main()
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) & 255
        print(request.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    finally:
        _flush()
    return 0


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
