"""Claude Code as `wyx-client install claude` sets it up, alone and beside the plugin."""

import pytest

from claude_code import Claude
from scripted_model import call
from store import BOUNDARY, CHARGE, FORBIDDEN


@pytest.fixture
def project(sandbox, store):
    sandbox.run(["wyx-client", "install", "claude"], store)
    return store


def times_heard(claude, project, folder=""):
    write = call("Write", file_path=str(project / CHARGE), content=f"{FORBIDDEN}\n")
    told = claude.play(project / folder, [[write]]).model.told()
    return [told.count(text) for text in ("wyx: this project has", BOUNDARY, "this edit added")]


def test_the_projects_hooks_do_the_main_job(sandbox, project):
    claude = Claude(sandbox, plugin=None)
    claude.assert_main_job(project)
    assert "wyx-audit" in claude.play(project).model.told()


@pytest.mark.parametrize("no_daemon", ["0", "1"])
@pytest.mark.parametrize("folder", ["", "store"])
def test_with_the_plugin_too_each_text_comes_once(claude, sandbox, project, no_daemon, folder):
    sandbox.variables["WYX_NO_DAEMON"] = no_daemon
    assert times_heard(claude, project, folder) == [1, 1, 1]


@pytest.mark.parametrize("start", ["// Ours.\n", "\ufeff", "<<<<<<< HEAD\n"])
def test_the_plugin_answers_if_the_host_cannot_read_the_settings(claude, project, start):
    settings = project / ".claude/settings.json"
    settings.write_text(start + settings.read_text())
    assert times_heard(claude, project) == [1, 1, 1]


def test_without_wyx_nothing_is_said(sandbox, project):
    sandbox.path = []
    assert times_heard(Claude(sandbox, plugin=None), project) == [0, 0, 0]
    assert FORBIDDEN in (project / CHARGE).read_text()
