"""Finds the `elsewise` program."""

import os
import shutil
from pathlib import Path


def find() -> str:
    """The path in ELSEWISE_BINARY, else the program bundled with this package, else the one on PATH."""
    named = os.environ.get("ELSEWISE_BINARY")
    if named:
        found = shutil.which(named)
        if not found:
            raise FileNotFoundError(f"ELSEWISE_BINARY is {named!r}, which is not a program")
    else:
        found = shutil.which(Path(__file__).parent / "bin" / "elsewise") or shutil.which("elsewise")
        if not found:
            raise FileNotFoundError("the elsewise program is not on PATH; install it or set ELSEWISE_BINARY")
    return os.path.abspath(found)
