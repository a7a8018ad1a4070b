"""One agent behind each door. It reads pages of real text: the source of Python's standard library."""

import shutil
import sys
import sysconfig
from pathlib import Path

from rig import AGENTS, ROOT, Rig

LIBRARY = Path(sysconfig.get_path("stdlib"))
PYTHON = (sys.executable, "-S")


def install(bench: Rig) -> None:
    """Puts the agents in the workspace, and their text beside it."""
    for agent in AGENTS.glob("reader*"):
        shutil.copy(agent, bench.workspace)
    book = bench.workspace.with_name("book.txt")
    book.write_bytes(b"".join(path.read_bytes() for path in sorted(LIBRARY.glob("*.py"))))
    bench.env["BOOK"] = str(book)


def install_typescript_sdk(bench: Rig) -> None:
    source, package = ROOT / "tools" / "typescript", bench.workspace / "node_modules" / "elsewise"
    shutil.copytree(source / "dist", package / "dist")
    shutil.copy(source / "package.json", package)
