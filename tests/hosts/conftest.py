import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from claude_code import Claude
from sandbox import REPOSITORY, Sandbox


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
def claude(sandbox: Sandbox) -> Claude:
    return Claude(sandbox)
