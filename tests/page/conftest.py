"""Projects, and their maps open in Chromium."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

REPOSITORY = Path(__file__).resolve().parents[2]
CLIENT = REPOSITORY / "target/debug/wyx-client"

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.write("wyx.toml", "")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def run(self, *arguments: str) -> None:
        environment = os.environ | {"WYX_NO_DAEMON": "1"}
        subprocess.run([CLIENT, *arguments], cwd=self.root, env=environment, check=True)


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path / "shop")


@pytest.fixture
def shop(project: Project) -> Project:
    """The example, with a reach-in in the baseline, and an undeclared import that closes a cycle."""
    shutil.copytree(REPOSITORY / "examples/shop", project.root, dirs_exist_ok=True)
    project.write("src/payments/refund.ts", 'import { findOrder } from "../orders/repository";\n')
    project.run("baseline")
    project.write("src/orders/checkout.ts", '\nimport { charge } from "../payments/service";\n')
    return project


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser: Browser) -> Iterator[Callable[[Project], Page]]:
    """Opens a project's map. The test fails if the page errs, or asks for anything but itself."""
    context = browser.new_context(viewport={"width": 1440, "height": 860}, offline=True)
    context.set_default_timeout(PATIENCE_MS)
    faults: list[str] = []
    context.on("weberror", lambda it: faults.append(str(it.error)))
    context.on("console", lambda it: faults.append(it.text) if it.type == "error" else None)
    requests: list[str] = []
    context.on("request", lambda it: requests.append(it.url))

    def opened(project: Project) -> Page:
        project.run("map", "--format", "html", "--output", "map.html")
        page = context.new_page()
        page.goto((project.root / "map.html").as_uri())
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        return page

    yield opened
    context.close()
    assert faults == []
    assert all(url.startswith("data:") or "/map.html" in url for url in requests)
