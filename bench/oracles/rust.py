"""Prints `file<TAB>target<TAB>use|path` for each path that rustc resolves within a library.

Run it in the package's folder. The arguments go to `cargo rustc`, as in `--all-features`.
"""

import os
import re
import subprocess
import sys

DEFINITION = re.compile(r"DefId\(0:\d+ ~ \w+\[\w+\](.*)\)")
WRITTEN_SPAN = re.compile(r"span: (\S+\.rs):.*\(#0\),")


def main() -> None:
    command = ["cargo", "rustc", "-q", "--lib", "--profile=check", *sys.argv[1:]]
    rustc = subprocess.Popen(
        [*command, "--", "-Zunpretty=hir-tree"],
        env={**os.environ, "RUSTC_BOOTSTRAP": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )
    assert rustc.stdout
    modules: dict[str, str] = {}
    paths: set[tuple[str, str, str]] = set()
    owner = previous = file = ""
    for line in map(str.strip, rustc.stdout):
        definition = DEFINITION.match(line)
        if definition and line.endswith("OwnerNodes {"):
            owner = definition[1]
        elif line.startswith("inner_span: "):
            modules[owner] = line.split()[1].split(":")[0]
        elif previous.endswith("Path {") and (span := WRITTEN_SPAN.match(line)):
            file = span[1]
        elif line.startswith("segments:"):
            file = ""
        elif file and definition:
            paths.add((file, definition[1], "use" if "{use#" in owner else "path"))
        previous = line
    if rustc.wait():
        sys.exit("cargo failed")

    edges = set()
    for file, item, form in paths:
        while item not in modules:
            item = item.rpartition("::")[0]
        if modules[item] != file:
            edges.add(f"{os.path.normpath(file)}\t{os.path.normpath(modules[item])}\t{form}")
    print("\n".join(sorted(edges)))


if __name__ == "__main__":
    main()
