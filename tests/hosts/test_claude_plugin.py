"""The plugin: how it is installed, and the main job."""

from scripted_model import call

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
