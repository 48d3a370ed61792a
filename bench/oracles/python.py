"""Prints an oracle's import edges for a tree, as `file<TAB>target` lines.

python.py ruff TREE [ROOT...]     import roots, relative to TREE
python.py grimp TREE PACKAGE...   package folders, relative to TREE
"""

import importlib
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Edges = Iterator[tuple[str, str]]


def ruff_edges(tree: Path, roots: list[str]) -> Edges:
    command = ["ruff", "analyze", "graph", "--isolated", "--quiet"]
    if roots:
        command += ["--config", f"src = {json.dumps(roots)}"]
    for file, targets in json.loads(subprocess.check_output(command, cwd=tree)).items():
        yield from ((file, target) for target in targets)


def grimp_edges(tree: Path, packages: list[str]) -> Edges:
    folders = {Path(package).name: Path(package).parent for package in packages}
    sys.path[:0] = [str(tree / folder) for folder in folders.values()]
    graph = importlib.import_module("grimp").build_graph(*folders, cache_dir=None)

    def file_of(module: str) -> str:
        parts = module.split(".")
        path = folders[parts[0]].joinpath(*parts)
        init = path / "__init__.py"
        return str(init) if (tree / init).exists() else f"{path}.py"

    for module in graph.modules:
        for imported in graph.find_modules_directly_imported_by(module):
            yield file_of(module), file_of(imported)


if __name__ == "__main__":
    oracle = {"ruff": ruff_edges, "grimp": grimp_edges}[sys.argv[1]]
    for edge in sorted(set(oracle(Path(sys.argv[2]).resolve(), sys.argv[3:]))):
        print(*edge, sep="\t")
