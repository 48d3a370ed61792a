"""A project with rules in wyx.toml, and no spec."""

from scripted_model import call
from store import write

WHY = "Routes in src/app combine features."
FILES = {
    "wyx.toml": f'[[rule]]\nindependent = "src/features/*"\nwhy = "{WHY}"\n',
    "src/features/users/api.ts": "export const findUser = () => null;\n",
    "src/features/cart/total.ts": "export const total = 0;\n",
}
CROSSING = 'import { findUser } from "../users/api";\n'


def test_a_rule_comes_before_the_first_edit_and_holds_for_a_new_folder(claude, sandbox, tmp_path):
    project = tmp_path / "features"
    write(project, FILES)
    sandbox.commit(project)
    script = [
        [call("Read", file_path="src/features/cart/total.ts")],
        [call("Write", file_path="src/features/cart/tax.ts", content="export const tax = 0;\n")],
        [call("Bash", command="mkdir src/features/reviews")],
        [call("Write", file_path="src/features/reviews/list.ts", content=CROSSING)],
    ]
    session = claude.play(project, script)
    assert not session.errors()

    before_the_edit = session.model.told_before(1)
    assert "src/features/cart may not import other folders of src/features" in before_the_edit
    assert WHY in before_the_edit
    assert WHY not in session.model.told_before(2)

    finding = "src/features/reviews/list.ts:1 imports findUser from src/features/users/api.ts"
    assert finding in session.model.told_before(4)
    assert any(finding in notice for notice in session.notices())
