"""The plugin: how it is installed, and the main job."""

import json
import shutil

from claude_code import Claude
from sandbox import BINARIES
from scripted_model import call
from store import CHARGE

BOUNDARY = "Orders: totals, through getOrderTotal()"


def test_boundaries_reach_the_model_from_the_daemon(claude, sandbox, shop):
    write = call("Write", file_path="src/payments/refund.ts", content="export const fee = 1;\n")
    session = claude.play(shop, [[write]])
    assert BOUNDARY not in session.model.told_before(0)
    assert BOUNDARY in session.model.told_before(1)
    status = sandbox.status(shop)
    assert status["running"]
    assert status["requests"] >= len(session.hooks()) - 1
    assert status["boundaries_sent"] == 1


def test_the_marketplace_and_the_plugin_are_valid(claude, checkout):
    for target in (checkout, checkout / ".claude-plugin/plugin.json"):
        assert "Validation passed" in claude.command("plugin", "validate", "--strict", target)


def test_it_installs_from_the_repository_as_its_own_marketplace(sandbox, checkout, store):
    claude = Claude(sandbox, plugin=None)
    claude.command("plugin", "marketplace", "add", checkout)
    claude.command("plugin", "install", "wyx@wyx")
    claude.assert_main_job(store)


def test_plugin_binaries_and_project_may_have_spaces_in_their_paths(sandbox, checkout, store):
    sandbox.path = [store.with_name("my programs")]
    sandbox.path[0].mkdir()
    for program in ("wyx-client", "wyxd"):
        shutil.copy(BINARIES / program, sandbox.path[0])
    assert " " in checkout.name and " " in store.name
    Claude(sandbox, plugin=checkout).assert_main_job(store)


def test_without_the_binaries_the_start_says_how_to_get_them(sandbox, checkout, store):
    sandbox.path = []
    script = [
        [call("Read", file_path=CHARGE)],
        # More than a pipe holds, so a hook that did not read its input would break the pipe.
        [call("Write", file_path=CHARGE, content="FEE = 1\n" * 50_000)],
        [call("Bash", command="exit 3")],
        [call("Agent", description="Help", prompt="Go on.", run_in_background=False)],
    ]
    session = Claude(sandbox, plugin=checkout).play(store, script)

    declared = json.loads((checkout / "plugin/hooks.json").read_text())["hooks"]
    assert {hook["hook_event"] for hook in session.hooks()} == set(declared)
    assert {hook["outcome"] for hook in session.hooks()} == {"success"}
    assert [hook["hook_event"] for hook in session.hooks() if hook["stdout"]] == ["SessionStart"]
    for text in (session.answers("SessionStart")[0]["systemMessage"], session.model.told_before(0)):
        assert "wyx-client is not on PATH" in text
        assert "cargo install" in text
