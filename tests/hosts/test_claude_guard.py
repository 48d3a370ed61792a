"""The opt-in guard."""

import json
from pathlib import Path

import pytest

from scripted_model import Call, call
from store import ALLOWED, CHARGE, FILES, FORBIDDEN, NOTEBOOK, write

VIOLATIONS = {
    "Write": call("Write", file_path=CHARGE, content=f"{FORBIDDEN}\n"),
    "Edit": call("Edit", file_path=CHARGE, old_string=ALLOWED, new_string=FORBIDDEN),
    "NotebookEdit": call(
        "NotebookEdit", notebook_path=NOTEBOOK, cell_id="first", new_source=FORBIDDEN
    ),
}


def decisions(session):
    outputs = [answer.get("hookSpecificOutput", {}) for answer in session.answers("PreToolUse")]
    return [output.get("permissionDecision") for output in outputs]


@pytest.mark.parametrize("tool", VIOLATIONS)
def test_deny_keeps_the_file_and_the_third_try_asks(claude, store, tool):
    write(store, {"wyx.toml": 'guard = "deny"\n'})
    session = claude.play(store, [[call("Read", file_path=NOTEBOOK)], *[[VIOLATIONS[tool]]] * 3])
    assert decisions(session) == ["deny", "deny", "ask"]
    # With nobody to ask, the host refuses.
    assert len(session.errors()) == 3
    assert "get_total" in session.errors()[0]
    assert "store.orders.service" in session.errors()[0]
    assert all((store / path).read_text() == FILES[path] for path in (CHARGE, NOTEBOOK))


def test_a_clean_edit_passes_and_a_loosened_spec_asks(claude, store):
    write(store, {"wyx.toml": 'guard = "deny"\n'})
    clean = call("Write", file_path="store/payments/refund.py", content=f"{ALLOWED}\n")
    switch_off = call("Write", file_path="wyx.toml", content='guard = "off"\n')
    assert decisions(claude.play(store, [[clean], [switch_off]])) == [None, "ask"]
    assert (store / "store/payments/refund.py").exists()
    assert (store / "wyx.toml").read_text() == 'guard = "deny"\n'


def test_without_the_guard_the_edit_is_made(claude, store):
    assert decisions(claude.play(store, [[VIOLATIONS["Edit"]]])) == [None]
    assert FORBIDDEN in (store / CHARGE).read_text()


def test_the_host_writes_what_the_edit_cases_say(claude, store):
    """wyxd/src/hosts/claude/tests.rs holds the guard to the same cases."""
    cases = json.loads(Path(__file__).with_name("claude_edits.json").read_text())
    script, results = [], {}
    for number, (name, case) in enumerate(cases.items()):
        is_notebook = case["tool"] == "NotebookEdit"
        file = results[name] = store / f"case{number}.{'ipynb' if is_notebook else 'py'}"
        if case["before"] is not None:
            file.write_bytes((notebook(case["before"]) if is_notebook else case["before"]).encode())
        if is_notebook:
            script.append([call("Read", file_path=str(file))])
        path = {"notebook_path" if is_notebook else "file_path": str(file)}
        script.append([Call(case["tool"], {**case["input"], **path})])

    assert not claude.play(store, script).errors()
    written = {
        name: cells(file.read_text()) if file.suffix == ".ipynb" else file.read_bytes().decode()
        for name, file in results.items()
    }
    assert written == {name: case["after"] for name, case in cases.items()}


def notebook(cells):
    cells = [{**cell, "metadata": {}, "outputs": []} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def cells(notebook):
    """The host gives a new cell a random id, so notebooks are compared by what wyx reads."""
    return [[cell["cell_type"], cell["source"]] for cell in json.loads(notebook)["cells"]]
