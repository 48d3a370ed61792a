"""Prints `file<TAB>target` for each header that g++ opens directly from a file of the tree in the
current folder. The arguments go to g++:

    python bench/oracles/c.py -I. -Iinclude
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = re.compile(r"\s*#\s*include\b")


def headers_of(file: Path, flags: list[str]) -> list[str]:
    """Each directive is tried by itself, since a guard or a condition would hide it from g++."""
    plain = ["g++", "-x", "c++", "-fpreprocessed", "-dD", "-E", "-P", "-w", str(file)]
    text = subprocess.run(
        plain, capture_output=True, text=True, errors="replace", check=False
    ).stdout
    found = []
    for line in filter(INCLUDE.match, text.splitlines()):
        with tempfile.NamedTemporaryFile("w", suffix=".cc") as probe:
            probe.write(line + "\n")
            probe.flush()
            command = [
                "g++",
                "-nostdinc",
                "-MM",
                "-MG",
                "-fmax-include-depth=2",
                f"-iquote{file.parent}",
                *flags,
                probe.name,
            ]
            rule = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        found += [
            os.path.normpath(it)
            for it in rule.replace("\\\n", "").split()[2:3]
            if os.path.isfile(it)
        ]
    return found


if __name__ == "__main__":
    for path in sorted(Path().rglob("*")):
        if path.suffix in (".c", ".cc", ".cpp", ".h", ".hpp"):
            for header in headers_of(path, sys.argv[1:]):
                print(f"{path}\t{header}")
