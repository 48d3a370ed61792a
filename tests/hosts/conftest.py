import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from claude_code import Claude
from sandbox import REPOSITORY, Sandbox
from store import FILES, write


@pytest.fixture
def sandbox(tmp_path: Path) -> Iterator[Sandbox]:
    (tmp_path / "home").mkdir()
    # Not under tmp_path, because a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="wyx-test-", dir="/tmp") as runtime:
        sandbox = Sandbox(tmp_path / "home", Path(runtime))
        yield sandbox
        sandbox.stop_daemons()


@pytest.fixture
def shop(tmp_path: Path, sandbox: Sandbox) -> Path:
    """The example project, as a git repository."""
    project = tmp_path / "shop"
    shutil.copytree(REPOSITORY / "examples/shop", project)
    sandbox.commit(project)
    return project


@pytest.fixture
def store(tmp_path: Path, sandbox: Sandbox) -> Path:
    """The project in store.py, as a git repository."""
    project = tmp_path / "my store"
    write(project, FILES)
    sandbox.commit(project)
    return project


@pytest.fixture
def checkout(tmp_path: Path, sandbox: Sandbox) -> Path:
    """This repository as it stands and without target/, at a path with spaces."""
    folder = tmp_path / "the wyx checkout"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for path in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0")[:-1]:
        if os.path.lexists(REPOSITORY / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / path, folder / path, follow_symlinks=False)
    sandbox.commit(folder)
    return folder


@pytest.fixture
def claude(sandbox: Sandbox) -> Claude:
    return Claude(sandbox)
