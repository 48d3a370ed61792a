"""The packed extension in code-server, as someone sees it in Chromium."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import BINARIES, IMPORT, REFUND, TOOLS

# What is typed stays as it is typed, and only wyx has anything to say about it.
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.quickSuggestions": {"other": "off"},
    "editor.suggestOnTriggerCharacters": False,
    "files.autoSave": "off",
    "files.associations": {"*.ts": "plaintext", "*.md": "plaintext"},
    "security.workspace.trust.enabled": False,
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def page(shop, environment, tmp_path):
    data = tmp_path / "data"
    (data / "User").mkdir(parents=True)
    (data / "User/settings.json").write_text(json.dumps(SETTINGS))
    # VS Code takes `PATH` from a login shell.
    (tmp_path / "home/.profile").write_text(f"PATH={shlex.quote(environment['PATH'])}")
    environment |= {"EXTENSIONS_GALLERY": "{}"}
    program = ["code-server", "--user-data-dir", data, "--extensions-dir", tmp_path / "extensions"]
    [vsix] = (TOOLS / "dist").glob("*.vsix")
    subprocess.run([*program, "--install-extension", vsix], env=environment, check=True)
    options = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry"]
    server = subprocess.Popen(
        [*program, *options, "--disable-update-check", "--disable-proxy"],
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        process_group=0,
    )
    try:
        listening = (re.search(r"listening on (http://\S+)", line) for line in server.stdout)
        url = next(filter(None, listening))[1]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.goto(f"{url}?folder={quote(str(shop))}")
            yield page
            page.screenshot(path=TOOLS / "last.png")
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.communicate()


def pick(page, text, choice):
    """Runs a command, opens a file or goes to a line, as `text` starts."""
    page.locator(".command-center-center").click()
    page.locator(".quick-input-box input").fill(text)
    page.locator(".quick-input-list .monaco-list-row", has_text=choice).first.click()
    expect(page.locator(".quick-input-widget")).to_be_hidden()


def open_file(page, path):
    name = path.rpartition("/")[2]
    pick(page, path, name)
    expect(page.locator(f".monaco-editor.focused[data-uri$='{path}']")).to_be_visible()


def test_the_extension(page, shop, environment):
    problems = page.locator(".markers-panel .monaco-list-row:has(.marker-message)")
    expect(page.locator(".explorer-item", has_text="wyx.toml")).to_be_visible()
    pick(page, ">View: Focus Problems", "Focus Problems")

    open_file(page, REFUND)
    expect(page.get_by_role("button", name="CRLF")).to_be_visible()
    pick(page, ":2", "line 2")
    page.keyboard.press("End")
    page.keyboard.type(f" {IMPORT}")
    expect(problems).to_have_text([re.compile(r"internal to Orders.*wyx.*reach-in.*Ln 2, Col 10")])
    subprocess.run(["wyx-client", "check"], cwd=shop, env=environment, check=True)

    page.keyboard.press("ArrowLeft")
    pick(page, ">Show or Focus Hover", "Show or Focus Hover")
    expect(page.locator(".monaco-hover", has_text="agreed to buy")).to_be_visible()
    page.keyboard.press("Escape")

    pick(page, ">Auto Fix", "Auto Fix")
    expect(problems).to_have_count(0)
    fixed = f"/* 😀 */ {IMPORT}".replace("totals", "service")
    expect(page.locator(".view-line", has_text="getOrderTotal")).to_have_text(fixed)

    spec = "src/payments/CONCEPT.md"
    line = (shop / spec).read_text().splitlines().index("## dependencies") + 2
    open_file(page, spec)
    pick(page, f":{line}:4", f"line {line}")
    pick(page, ">Delete Line", "Delete Line")
    expect(problems).to_have_text([re.compile("undeclared-dependency")])
    page.keyboard.press("Control+z")
    expect(problems).to_have_count(0)
    page.keyboard.press("F12")
    expect(page.locator(".monaco-editor[data-uri$='src/orders/CONCEPT.md']")).to_be_visible()

    settings = shop / ".vscode/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"wyx.path": "tools/wyx-client"}))
    expect(page.get_by_text("wyx cannot find tools/wyx-client").first).to_be_visible()
    (shop / "tools").symlink_to(BINARIES)
    (shop / "src/orders/CONCEPT.md").write_text("# concept: Orders\n## public files\n- `a.ts`\n")
    pick(page, ">wyx: Restart Server", "Restart Server")
    expect(problems.filter(has_text="reach-in")).to_have_count(1)
