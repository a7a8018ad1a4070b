"""A headless Chromium and a running `elsewise view`, for the viewer's benchmark and its tests."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

OFF_THE_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        raise FileNotFoundError("chromium is not on PATH: run tools/setup, or set CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFF_THE_NETWORK)


@contextmanager
def viewing(binary: str | Path, folder: Path, env: Mapping[str, str], *options: str) -> Iterator[str]:
    """Yields the viewer's address."""
    command = [str(binary), "view", "--json", *options]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            assert viewer.stdout
            yield json.loads(viewer.stdout.readline())["url"]
        finally:
            viewer.terminate()
    assert viewer.returncode == 0
