"""Finds the `elsewise` program."""

import os
import shutil
from importlib import metadata


def find() -> str:
    """The path in ELSEWISE_BINARY, else the program installed with this package, else the one on PATH."""
    named = os.environ.get("ELSEWISE_BINARY")
    found = shutil.which(named) if named else _bundled() or shutil.which("elsewise")
    if found:
        return os.path.abspath(found)
    if named:
        raise FileNotFoundError(f"ELSEWISE_BINARY is {named!r}, which is not a program")
    raise FileNotFoundError("the elsewise program is not on PATH; install it or set ELSEWISE_BINARY")


def _bundled() -> str | None:
    try:
        files = metadata.files("elsewise") or []
    except metadata.PackageNotFoundError:
        return None
    return next((shutil.which(str(file.locate())) for file in files if file.name == "elsewise"), None)
