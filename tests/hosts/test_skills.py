"""The skills: each loads, and what it tells the model to run or read needs no approval."""

import re

import pytest

from sandbox import REPOSITORY
from scripted_model import call

SKILLS = REPOSITORY / "skills"
NAMES = ["audit", "concept", "map", "pipeline", "sync", "translate"]
COMMAND = re.compile(r"`(wyx-client [^`]+)`|^(.*\| wyx-client .*)$", re.MULTILINE)


def commands_of(name):
    text = "\n".join(page.read_text() for page in sorted((SKILLS / name).rglob("*.md")))
    written = dict.fromkeys(inline or piped for inline, piped in COMMAND.findall(text))
    return [
        command.replace("PATH", "src/orders").replace("FILE", "src/orders/service.ts")
        for command in written
    ]


def play(claude, shop, prompt, calls, arguments=()):
    script = [[each] for each in calls]
    return claude.play(
        shop,
        script,
        prompt=prompt,
        allow_tools=False,
        permission_mode="default",
        arguments=arguments,
    )


def denied(session):
    return [denial["tool_input"] for denial in session.events[-1]["permission_denials"]]


@pytest.mark.parametrize("name", NAMES)
def test_a_skill_loads_and_runs_without_a_prompt(claude, shop, name):
    pages = sorted((SKILLS / name / "references").iterdir())
    calls = [call("Read", file_path=str(page)) for page in pages]
    calls += [call("Bash", command=command) for command in commands_of(name)]
    assert len(calls) > len(pages) > 0
    session = play(claude, shop, f"/wyx:{name} src/orders", calls)

    assert (SKILLS / name / "SKILL.md").read_text().splitlines()[-1] in session.model.told_before(0)
    assert "ARGUMENTS: src/orders" in session.model.told_before(0)
    assert denied(session) == []
    assert session.errors() == []
    if name == "concept":
        assert len((shop / ".claude/wyx-drift-history.jsonl").read_text().splitlines()) == 2


def test_without_a_skill_the_same_commands_need_approval(claude, shop):
    commands = commands_of("concept")
    session = play(claude, shop, "Go ahead.", [call("Bash", command=each) for each in commands])
    assert [denial["command"] for denial in denied(session)] == commands


def test_a_skill_approves_no_write(claude, shop):
    write = call("Write", file_path=str(shop / "src/new/CONCEPT.md"), content="# concept: New\n")
    assert denied(play(claude, shop, "/wyx:concept src/new", [write])) == [write.input]


def test_findings_do_not_end_a_skill(claude, shop):
    (shop / "src/payments/refund.ts").write_text(
        'import { findOrder } from "../orders/repository";'
    )
    calls = [call("Bash", command=f"wyx-client {command}") for command in ("drift", "audit")]
    session = play(claude, shop, "/wyx:concept drift", calls)
    assert "Exit code 1" in session.model.told_before(1)
    assert "internal to Orders" in session.model.told_before(1)
    assert "source files" in session.model.told_before(2)


def test_the_approval_ends_with_the_next_message(claude, shop):
    check = call("Bash", command="wyx-client check")
    assert denied(play(claude, shop, "/wyx:concept src/orders", [check])) == []
    assert denied(play(claude, shop, "Yes.", [check], ["--continue"])) == [check.input]
    allowed = ["--continue", "--settings", '{"permissions": {"allow": ["Bash(wyx-client *)"]}}']
    assert denied(play(claude, shop, "Yes.", [check], allowed)) == []
