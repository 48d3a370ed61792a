"""Each host as `wyx-client install` alone sets it up."""

import pytest

from other_hosts import (
    Codex,
    Copilot,
    CopilotPatching,
    Gemini,
    OpenCode,
    OpenCodePatching,
    call,
)

EACH = [Codex, Gemini, Copilot, OpenCode]
PATCHING = [Codex, CopilotPatching, OpenCodePatching]

REPORT = "wyx: this project has"
# From the spec of payments.
BOUNDARIES = "src/payments/CONCEPT.md (concept:"
ADDED = "this edit added 1 boundary finding"
FILE = "src/payments/refund.ts"
CLEAN = "export const refund = 1;"
IMPORT = 'import { findOrder } from "../orders/repository";'
VIOLATION = f"{IMPORT}\nexport const refund = findOrder;"


def hosts(kinds):
    return pytest.mark.parametrize("host", kinds, indirect=True)


@pytest.fixture
def host(request, shop, sandbox):
    (shop / FILE).write_text(f"{CLEAN}\n")
    sandbox.run(["wyx-client", "install", request.param.name], shop)
    sandbox.commit(shop)
    return request.param(shop, sandbox)


def guard(host, setting):
    (host.project / "wyx.toml").write_text(f'guard = "{setting}"\n')


def has_violation(host):
    return IMPORT in (host.project / FILE).read_text()


@hosts([*EACH, CopilotPatching, OpenCodePatching])
def test_boundaries_and_a_violation_reach_the_model(host):
    session = host.run(host.edit(FILE, CLEAN, VIOLATION))
    first, last = session.requests
    assert REPORT in first
    assert "wyx-audit" in first, "the skills are offered"
    assert BOUNDARIES not in first
    assert [last.count(text) for text in (REPORT, BOUNDARIES, ADDED)] == [1, 1, 1]
    assert has_violation(host)


@hosts(EACH)
def test_reads_prompts_shell_writes_and_mcp_writes(host):
    session = host.run(
        host.read(FILE),
        host.shell(f"echo '{VIOLATION}' > src/payments/shell.ts; false"),
        host.mcp("src/payments/mcp.ts", VIOLATION),
        prompt="Look at src/inventory first.",
    )
    first, read, shell, mcp = session.requests
    assert "src/inventory/CONCEPT.md (concept:" in first
    assert BOUNDARIES not in first
    assert BOUNDARIES in read
    assert "src/payments/shell.ts:1" in shell
    assert "src/payments/mcp.ts:1" in mcp
    assert mcp.count(BOUNDARIES) == 1


@hosts([Codex, Gemini, OpenCode])
def test_an_old_violation_is_not_reported_when_a_file_is_written_whole(host):
    (host.project / FILE).write_text(f"{VIOLATION}\n")
    session = host.run(host.read(FILE), host.write(FILE, f"// Refunds.\n{VIOLATION}\n"))
    assert "// Refunds." in (host.project / FILE).read_text()
    assert "boundary finding" not in session.requests[-1]


@hosts([Copilot, OpenCode])
@pytest.mark.parametrize("no_daemon", ["0", "1"])
def test_an_edit_whose_new_text_also_stands_above_it_is_told(host, no_daemon):
    (host.project / "src/payments/repository.ts").write_text("export const save = 1;\n")
    public = IMPORT.replace("repository", "service")
    (host.project / FILE).write_text(f'import {{ save }} from "./repository";\n{public}\n')
    host.sandbox.variables["WYX_NO_DAEMON"] = no_daemon
    assert ADDED in host.run(host.edit(FILE, '/service";', '/repository";')).requests[-1]


@hosts([Copilot])
def test_a_command_that_outlasts_its_call_is_judged_when_it_is_read(host):
    script = f"sleep 4; echo '{VIOLATION}' > {FILE}"
    start = {"command": script, "description": "Run it.", "mode": "async", "shellId": "slow"}
    session = host.run(call("bash", start), call("read_bash", {"shellId": "slow", "delay": 20}))
    assert has_violation(host)
    assert f"{FILE}:1" in session.requests[-1]


@hosts(PATCHING)
def test_a_patch_is_judged_file_by_file(host):
    (host.project / "src/payments/old.ts").write_text(f"{VIOLATION}\n")
    added = VIOLATION.replace("\n", "\n+")
    session = host.run(
        host.patch(
            f"*** Add File: src/inventory/new.ts\n+{added}\n"
            "*** Update File: src/payments/old.ts\n*** Move to: src/payments/moved.ts\n"
            f"@@\n+// Moved.\n {IMPORT}\n"
            f"*** Delete File: {FILE}"
        )
    )
    assert (host.project / "src/payments/moved.ts").exists()
    assert ADDED in session.requests[-1]
    assert "src/inventory/new.ts:1" in session.requests[-1]


@hosts([*EACH, CopilotPatching, OpenCodePatching])
def test_the_guard_stops_the_edit(host):
    guard(host, "deny")
    session = host.run(
        host.edit(FILE, CLEAN, VIOLATION), host.edit(FILE, CLEAN, "export const refund = 2;")
    )
    assert "this edit would add 1 boundary finding" in session.requests[1]
    assert session.requests[2].count(BOUNDARIES) == 1
    assert (host.project / FILE).read_text() == "export const refund = 2;\n"


@hosts([Codex, Gemini, OpenCode])
def test_the_user_approves_in_a_prompt(host):
    guard(host, "ask")
    edit = host.edit(FILE, CLEAN, VIOLATION)
    assert "`wyx approve`" in host.run(edit, edit).requests[-1]
    assert not has_violation(host)
    host.run(edit, prompt="wyx approve", resume=True)
    assert has_violation(host)


@hosts([Copilot])
def test_copilot_asks_by_itself(host):
    guard(host, "ask")
    assert "unable to ask user" in host.run(host.edit(FILE, CLEAN, VIOLATION)).requests[-1]
    assert not has_violation(host)


@hosts([Codex, Gemini, Copilot])
def test_a_resumed_session_keeps_what_it_was_told(host):
    host.run(host.read(FILE))
    assert host.run(host.read(FILE), resume=True).requests[-1].count(BOUNDARIES) == 1


@hosts([Gemini, Copilot])
def test_the_user_is_told_what_was_left(host):
    session = host.run(host.edit(FILE, CLEAN, VIOLATION))
    assert "this conversation added 1 boundary finding" in session.output


@hosts([Gemini, Copilot, OpenCode])
def test_a_subagent_gets_the_boundaries_too(host):
    task = {"description": "Look", "prompt": "Look around."}
    start, finish = {
        "gemini": (
            call("invoke_agent", {"agent_name": "generalist", "prompt": task["prompt"]}),
            call("complete_task", {"result": {"response": "Done."}}),
        ),
        "copilot": (
            call("task", task | {"agent_type": "general-purpose", "name": "a", "mode": "sync"}),
            None,
        ),
        "opencode": (call("task", task | {"subagent_type": "general"}), None),
    }[host.name]
    requests = host.run(host.read(FILE), start, host.read(FILE), finish).requests
    assert [request.count(BOUNDARIES) for request in requests] == [0, 1, 0, 1, 1]


@hosts(EACH)
def test_without_wyx_edits_work_and_nothing_is_said(host):
    guard(host, "deny")
    host.sandbox.run(["wyx-client", "install", "claude"], host.project)
    host.sandbox.path = []
    session = host.run(host.edit(FILE, CLEAN, VIOLATION))
    assert has_violation(host)
    assert "wyx:" not in session.requests[-1]
    assert "not found" not in session.output
    assert "fail" not in session.output.lower()


@hosts([Copilot])
@pytest.mark.parametrize("no_daemon", ["0", "1"])
@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_copilot_with_claude_codes_settings_hears_each_text_once(host, no_daemon, has_own_hooks):
    host.sandbox.run(["wyx-client", "install", "claude"], host.project)
    if not has_own_hooks:
        host.sandbox.run(["wyx-client", "uninstall", "copilot"], host.project)
    host.sandbox.variables["WYX_NO_DAEMON"] = no_daemon
    session = host.run(host.edit(FILE, CLEAN, VIOLATION))
    assert [session.requests[-1].count(text) for text in (REPORT, BOUNDARIES, ADDED)] == [1, 1, 1]
    assert host.sandbox.status(host.project)["running"] == (no_daemon == "0")


@hosts([Codex, Gemini, Copilot])
def test_install_warns_exactly_if_the_host_cannot_read_comments(host):
    (settings,) = host.project.glob(f".{host.name.replace('copilot', 'github/hooks')}/*.json")
    settings.write_text(f"// Ours.\n{settings.read_text()}")
    warns = "Warning" in host.sandbox.run(["wyx-client", "install", host.name], host.project)
    assert warns == (REPORT not in host.run().requests[0])
