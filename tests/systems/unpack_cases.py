"""Writes the projects of Markdown test cases into one tree.

Usage: unpack_cases.py FOLDER PAGE...
"""

import re
import sys
from pathlib import Path

# A heading starts a project, and a code block whose first line ends in a path is one of its files.
PART = re.compile(
    r"^## |^(`{3,})(?:\w+ )?(?P<path>[^`\s]+)\n(?P<text>.*?)^\1$", re.MULTILINE | re.DOTALL
)
EXPECTED = ("findings", "imports")


def unpack(page: Path, top: Path) -> None:
    project = top
    for number, part in enumerate(PART.finditer(page.read_text())):
        if part["text"] is None:
            project = top / f"{page.parent.parent.name}-{page.stem}-{number}"
            project.mkdir()
            # `check` enters nested projects, and `imports` does not.
            if page.parent.parent.name == "rules":
                (project / "wyx.toml").touch()
        elif part["path"] not in EXPECTED:
            (project / part["path"]).parent.mkdir(parents=True, exist_ok=True)
            (project / part["path"]).write_text(part["text"])


if __name__ == "__main__":
    folder, *pages = map(Path, sys.argv[1:])
    folder.mkdir()
    (folder / "wyx.toml").touch()
    for page in pages:
        unpack(page, folder)
