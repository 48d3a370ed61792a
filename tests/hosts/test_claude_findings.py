"""A violation reaches the model before its next turn, however it was written."""

import json
import re
import sys
from pathlib import Path

import pytest

from scripted_model import call
from store import ALLOWED, CHARGE, FILES, FORBIDDEN, NOTEBOOK, write

TIMES = 100
SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_writer.py"))]}
MCP = ["--mcp-config", json.dumps({"mcpServers": {"writer": SERVER}})]
GENERATOR = {"generate.sh": f"echo '{FORBIDDEN}' > store/payments/$1.py\n"}


def shell(command):
    return call("Bash", command=command)


# Each turns the line `pass` of the given file into a forbidden import.
WAYS = {
    "Write": lambda path: call("Write", file_path=path, content=f"{FORBIDDEN}\n"),
    "Edit": lambda path: call("Edit", file_path=path, old_string="pass", new_string=FORBIDDEN),
    "NotebookEdit": lambda path: call(
        "NotebookEdit", notebook_path=path, cell_id="first", new_source=FORBIDDEN
    ),
    "heredoc": lambda path: shell(f"cat > {path} <<'EOF'\n{FORBIDDEN}\nEOF"),
    "sed -i": lambda path: shell(f"sed -i 's/pass/{FORBIDDEN}/' {path}"),
    # The command does not name the file.
    "script": lambda path: shell(f"sh generate.sh {Path(path).stem}"),
    "failing command": lambda path: shell(f"echo '{FORBIDDEN}' > {path}; exit 3"),
    "MCP": lambda path: call("mcp__writer__save", path=path, text=f"{FORBIDDEN}\n"),
}


def reported(text):
    """The files that findings point at."""
    return re.findall(r"^(store/\S+?):\d+", text, re.MULTILINE)


@pytest.mark.parametrize("way", WAYS)
def test_every_violation_is_reported_in_time(claude, sandbox, store, way):
    is_notebook = way == "NotebookEdit"
    suffix, clean = ("ipynb", FILES[NOTEBOOK]) if is_notebook else ("py", "pass\n")
    paths = [f"store/payments/part{number}.{suffix}" for number in range(TIMES)]
    write(store, dict.fromkeys(paths, clean))
    write(store, GENERATOR)
    # The host edits no notebook that the model has not read.
    reading = [[call("Read", file_path=path) for path in paths]] if is_notebook else []

    script = [*reading, *([WAYS[way](path)] for path in paths)]
    session = claude.play(store, script, arguments=MCP if way == "MCP" else [], timeout=300)

    assert len(session.errors()) == (TIMES if way == "failing command" else 0), session.errors()[0]
    told = [session.model.told_before(len(reading) + 1 + number) for number in range(TIMES)]
    assert [reported(text) for text in told] == [[path] for path in paths]
    assert sandbox.status(store)["findings_raised"] == TIMES


def test_a_branch_switch_reports_none(claude, sandbox, store):
    sandbox.run(["git", "switch", "--quiet", "--create", "legacy"], store)
    write(store, {CHARGE: f"{FORBIDDEN}\n", "store/payments/old.py": f"{FORBIDDEN}\n"})
    sandbox.commit(store)
    sandbox.run(["git", "switch", "--quiet", "main"], store)

    commands = ["git switch legacy", "git checkout main", "git merge legacy"]
    own = WAYS["heredoc"]("store/payments/own.py")
    session = claude.play(store, [*([shell(command)] for command in commands), [own]])
    assert not session.errors()
    assert (store / "store/payments/old.py").exists()
    assert reported(session.model.told()) == ["store/payments/own.py"]


@pytest.mark.parametrize("restore", ["pop", "apply"])
def test_what_comes_back_from_the_stash_is_neither_new_nor_forgotten(claude, store, restore):
    write(store, {CHARGE: f"{FORBIDDEN}\n"})
    own = "store/payments/__init__.py"
    stash = "git -c user.name=test -c user.email=test@example.com stash"
    script = [[WAYS["heredoc"](own)], [shell(stash)], [shell(f"{stash} {restore}")]]
    session = claude.play(store, script)
    assert not session.errors()
    assert (store / CHARGE).read_text() == f"{FORBIDDEN}\n"
    assert reported(session.model.told()) == [own]
    assert reported(session.answers("Stop")[0]["systemMessage"]) == [own]


ARRIVALS = {
    "worktree": call("EnterWorktree", name="side"),
    "subagent's worktree": call(
        "Agent", description="Help", prompt="Go on.", isolation="worktree", run_in_background=False
    ),
}


@pytest.mark.parametrize("way", ["heredoc", "script"])
@pytest.mark.parametrize("arrival", ARRIVALS)
def test_the_first_command_in_a_new_worktree_is_judged(claude, sandbox, store, arrival, way):
    write(store, GENERATOR)
    sandbox.commit(store)
    session = claude.play(store, [[ARRIVALS[arrival]], [WAYS[way](CHARGE)]])
    assert not session.errors()
    assert (store / CHARGE).read_text() == FILES[CHARGE]
    assert reported(session.model.told_before(2)) == [CHARGE]


def test_a_subagent_hears_of_its_violation_and_the_user_too(claude, store):
    delegate = call("Agent", description="Help", prompt="Go on.", run_in_background=False)
    session = claude.play(store, [[delegate], [WAYS["heredoc"](CHARGE)], []])
    assert reported(session.model.told_before(2)) == reported(session.model.told()) == [CHARGE]
    assert reported(session.answers("Stop")[0]["systemMessage"]) == [CHARGE]


def test_the_summary_goes_to_the_user_and_forces_no_turn(claude, store):
    session = claude.play(store, [[WAYS["Write"]("store/payments/refund.py")]])
    [notice] = session.notices()
    assert "added 1 boundary finding and left it" in notice
    assert "store/payments/refund.py:1" in notice
    assert len(session.model.requests) == 2

    later = claude.play(store, arguments=["--continue"])
    assert "and left it" not in later.model.told()
    assert later.notices() == []


def test_a_violation_that_was_fixed_leaves_no_summary(claude, sandbox, store):
    fix = call("Write", file_path=CHARGE, content=f"{ALLOWED}\n")
    session = claude.play(store, [[WAYS["heredoc"](CHARGE)], [fix]])
    assert session.notices() == []
    status = sandbox.status(store)
    assert (status["findings_raised"], status["findings_fixed"]) == (1, 1)


SPEC = "store/orders/CONCEPT.md"
LOOSENINGS = {
    "Edit": call(
        "Edit", file_path=SPEC, old_string="`service.py`", new_string="`service.py`\n- `tables.py`"
    ),
    "shell": shell(f"echo '- `tables.py`' >> {SPEC}"),
}


@pytest.mark.parametrize("way", LOOSENINGS)
def test_a_loosened_spec_goes_to_the_user_and_forces_no_turn(claude, store, way):
    session = claude.play(store, [[WAYS["heredoc"](CHARGE)], [LOOSENINGS[way]]])
    assert not session.errors()
    [notice] = session.notices()
    assert "more is allowed than before" in notice
    assert "tables.py" in notice
    assert f"{CHARGE}:1 is gone while the code stays" in notice
    assert "more is allowed" not in session.model.told()
    assert len(session.model.requests) == 3
