"""When a module's boundaries reach the model."""

import pytest

from scripted_model import call
from store import BOUNDARY, CHARGE

READ = call("Read", file_path=CHARGE)


def edit(number=1):
    return call("Write", file_path=f"store/payments/fee{number}.py", content="FEE = 1\n")


def delegate(task):
    return call("Agent", description="Help", prompt=task, run_in_background=False)


def briefed(session):
    """For each time that the boundaries were sent, the turn that the model chose next."""
    turns = range(len(session.model.requests))
    return [turn for turn in turns for _ in range(session.model.told_before(turn).count(BOUNDARY))]


@pytest.mark.parametrize(
    "look",
    [
        READ,
        call("Bash", command=f"cat {CHARGE}"),
        call("Bash", command=f"sed -n '1,3p' {CHARGE}"),
        call("Bash", command="cd store/payments && head charge.py"),
    ],
    ids=["Read", "cat", "sed -n", "cd"],
)
def test_looking_at_a_file_brings_them_once_and_before_the_edit(claude, store, look):
    session = claude.play(store, [[look], [edit(1)], [edit(2)]])
    assert not session.errors()
    assert briefed(session) == [1]


@pytest.mark.parametrize(
    "prompt", [f"Round the sum in {CHARGE}.", f"See @{CHARGE}", "Add refunds to Payments."]
)
def test_a_prompt_that_names_the_module_brings_them(claude, store, prompt):
    assert briefed(claude.play(store, [[edit()]], prompt=prompt)) == [0]


def test_a_search_across_the_tree_brings_none(claude, store):
    session = claude.play(
        store, [[call("Bash", command="grep -rn get_total store --include=*.py")]]
    )
    assert "def get_total" in session.model.told_before(1)
    assert briefed(session) == []


def test_parallel_reads_bring_them_once(claude, store):
    reads = [READ, call("Read", file_path="store/payments/report.ipynb")]
    assert briefed(claude.play(store, [reads])) == [1]


def test_a_subagent_that_reads_gets_them_though_its_parent_has_them(claude, store):
    session = claude.play(store, [[READ], [delegate("Have a look.")], [READ], [edit()], []])
    assert briefed(session) == [1, 3]
    assert session.model.requests[3].agent != "main"


def test_a_subagent_whose_task_names_the_module_starts_with_them(claude, store):
    session = claude.play(store, [[delegate(f"Round the sum in {CHARGE}.")], [edit()], [], [READ]])
    assert briefed(session) == [1, 4]
    assert [session.model.requests[turn].agent == "main" for turn in (1, 4)] == [False, True]


def test_they_come_again_after_compaction_and_not_after_resuming(claude, store):
    look = call("Bash", command=f"cat {CHARGE}")
    assert briefed(claude.play(store, [[look]])) == [1]
    # Request 0 replays the earlier conversation.
    assert briefed(claude.play(store, [[look]], arguments=["--continue"])) == [0]
    compacted = claude.play(store, prompt="/compact", arguments=["--continue"])
    assert "SessionStart:compact" in [hook["hook_name"] for hook in compacted.hooks()]
    assert briefed(claude.play(store, [[look], [edit()]], arguments=["--continue"])) == [1]
