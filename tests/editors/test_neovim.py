"""The real Neovim, set up by the lines in the manual and driven by keys."""

import re
import subprocess
import time
from contextlib import suppress

import pynvim
import pytest

from conftest import IMPORT, REFUND, REPOSITORY

# The rule, and the text under the mark.
MARKED = """
local buffer = vim.fn.bufnr(...)
return vim.tbl_map(function(it)
  local text = vim.api.nvim_buf_get_text(buffer, it.lnum, it.col, it.end_lnum, it.end_col, {})
  return { it.code, table.concat(text, "\\n") }
end, vim.diagnostic.get(buffer))
"""


@pytest.fixture
def nvim(shop, environment, tmp_path):
    manual = (REPOSITORY / "docs/editors.md").read_text()
    [setup] = re.findall(r"```lua\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "init.lua").write_text(setup)
    variables = [f"{name}={value}" for name, value in environment.items()]
    command = ["nvim", "--embed", "--headless", "-n", "-u", str(tmp_path / "init.lua")]
    with pynvim.attach("child", argv=["env", "-i", *variables, *command]) as nvim:
        nvim.api.set_current_dir(str(shop))
        yield nvim
        with suppress(EOFError):
            nvim.quit()


def eventually(read, expected):
    deadline = time.monotonic() + 30
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert read() == expected


def edit(nvim, path):
    nvim.command(f"edit {path}")
    eventually(lambda: nvim.exec_lua("return #vim.lsp.get_clients({ bufnr = 0 })"), 1)


def expect_marks(nvim, path, *marks):
    eventually(lambda: nvim.exec_lua(MARKED, path), list(marks))


def test_typing_hover_and_the_quick_fix(nvim, shop, environment):
    edit(nvim, REFUND)
    assert nvim.current.buffer.options["fileformat"] == "dos"
    nvim.input(f"GA {IMPORT} // 🛒<Esc>")
    expect_marks(nvim, REFUND, ["reach-in", IMPORT])
    subprocess.run(["wyx-client", "check"], cwd=shop, env=environment, check=True)

    nvim.input("0f{K")
    eventually(
        lambda: [it.buffer[:2] for it in nvim.windows if it.api.get_config()["relative"]],
        [["concept: Orders", "> Record what a customer has agreed to buy."]],
    )

    nvim.exec_lua("vim.ui.select = function(items, _, choose) choose(items[1], 1) end")
    nvim.input("gra")
    fixed = f"/* 😀 */ {IMPORT} // 🛒".replace("totals", "service")
    eventually(lambda: nvim.current.line, fixed)
    expect_marks(nvim, REFUND)


def test_a_spec_leads_to_another_and_reaches_the_open_files(nvim, shop):
    service, spec = "src/payments/service.ts", "src/payments/CONCEPT.md"
    edit(nvim, service)
    [line] = [line for line in nvim.current.buffer if "../orders/" in line]
    edit(nvim, spec)
    nvim.input("/^- Orders<CR>w<C-]>")
    eventually(lambda: nvim.current.buffer.name, str(shop / "src/orders/CONCEPT.md"))

    nvim.input("<C-t>dd")
    expect_marks(nvim, service, ["undeclared-dependency", line])
    nvim.input("uo- Inventory: 📦<Esc>")
    expect_marks(nvim, service)
    expect_marks(nvim, spec, ["unused-dependency", "- Inventory: 📦"])


def test_a_rule_as_it_is_typed_and_a_change_on_the_disk(nvim, shop):
    edit(nvim, "wyx.toml")
    nvim.input("Go[[rule]]<CR>from = 'src/db'<CR>deny = 'src/mail'<Esc>")
    expect_marks(nvim, "wyx.toml", ["dead-rule", "deny = 'src/mail'"])
    (shop / "src/mail").mkdir()
    (shop / "src/mail/send.ts").write_text("export {};\n")
    expect_marks(nvim, "wyx.toml")
