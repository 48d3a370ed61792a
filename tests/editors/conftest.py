"""Each editor runs on a copy of the example, with a cleared environment and a throw-away home."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
BINARIES = Path(os.environ.get("WYX_TEST_BINARIES", REPOSITORY / "target/debug")).absolute()
# Where .ci/steps/60-editors has put the editors and the extension.
TOOLS = Path(os.environ.get("WYX_TEST_EDITORS", REPOSITORY / "target/ci/editors")).absolute()

REFUND = "src/payments/refund.ts"
IMPORT = 'import { getOrderTotal } from "../orders/totals";'


@pytest.fixture
def shop(tmp_path: Path) -> Path:
    """The example, with an action that an internal file defines and the public one passes on."""
    project = tmp_path / "my shop"
    shutil.copytree(REPOSITORY / "examples/shop", project)
    (project / "src/orders/totals.ts").write_text("export function getOrderTotal() {}\n")
    (project / "src/orders/service.ts").write_text(
        'export { getOrderTotal } from "./totals";\n'
        "export function placeOrder() {}\n"
        "export function listOrders() {}\n"
    )
    (project / REFUND).write_bytes("// Refunds\r\n/* 😀 */\r\n".encode())
    return project


@pytest.fixture
def environment(tmp_path: Path) -> dict[str, str]:
    (tmp_path / "home").mkdir()
    return {
        "HOME": str(tmp_path / "home"),
        "PATH": f"{BINARIES}:{TOOLS}/conda/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "WYX_RUNTIME_DIR": str(tmp_path),
    }
