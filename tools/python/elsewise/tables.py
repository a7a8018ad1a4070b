"""Estimates from a DataFrame. Each call hands the table to the `elsewise` program and returns its JSON."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

from . import _binary

_BAD_INPUT, _REFUSED = 2, 3


class Frame(Protocol):
    """A pandas DataFrame, or anything that writes CSV as one does."""

    def to_csv(self, *, index: bool) -> str: ...


class Refused(Exception):
    """The table cannot answer the question. `remedy` names the way out."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}\n{remedy}".strip())
        self.cause = cause
        self.remedy = remedy


def estimate(table: Frame | str | os.PathLike[str], **options: Any) -> dict[str, Any]:
    """What `elsewise estimate --json` prints. Options have its names, with `_` for `-`.

    >>> estimate(runs, treatment="verifier", outcome="success", adjust=["complexity", "tier"])["interval"]
    """
    return _run("estimate", table, options)


def policy(table: Frame | str | os.PathLike[str], **options: Any) -> dict[str, Any]:
    """What `elsewise policy --json` prints. Options have its names, with `_` for `-`."""
    return _run("policy", table, options)


def _words(name: str, value: Any) -> Iterator[str]:
    option = "--" + name.replace("_", "-")
    if isinstance(value, bool) and name not in ("treated", "control"):
        yield from [option] if value else []
    elif isinstance(value, Mapping):
        yield from (f"{option}={key}={item}" for key, item in value.items())
    elif hasattr(value, "__iter__") and not isinstance(value, str):
        yield from (f"{option}={item}" for item in value)
    elif value is not None:
        yield f"{option}={value}"


def _run(command: str, table: Frame | str | os.PathLike[str], options: dict[str, Any]) -> dict[str, Any]:
    if isinstance(table, str | os.PathLike):
        source, text = os.path.abspath(table), ""
    else:
        source, text = "-", table.to_csv(index=False)
    words = [word for name, value in options.items() for word in _words(name, value)]
    done = subprocess.run(
        [_binary.find(), command, source, "--json", *words], input=text.encode(), capture_output=True
    )
    if done.returncode not in (0, _BAD_INPUT, _REFUSED):
        raise RuntimeError(f"elsewise exited with {done.returncode}: {done.stderr.decode(errors='replace')}")
    answer: dict[str, Any] = json.loads(done.stdout)
    if done.returncode == _REFUSED:
        raise Refused(answer["error"], answer["remedy"])
    if done.returncode == _BAD_INPUT:
        raise ValueError(f"{answer['error']}\n{answer['remedy']}".strip())
    return answer
