#!/usr/bin/env python3
"""Print the licences of the crates in the programs. Fail if one is not accepted in about.toml."""

import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
VERSION = "0.9.3"
TOOLS = HERE.parent / f"target/ci/cargo-about-{VERSION}"


def cargo_about() -> Path:
    """Builds it the first time."""
    if not any(TOOLS.glob("bin/*")):
        # It runs for seconds, so only its search for licence texts is worth optimising.
        profile = ["--debug", "--config", "profile.dev.package.spdx.opt-level=2"]
        command = ["cargo", "install", "--locked", "--features", "cli", *profile]
        subprocess.run([*command, "--root", TOOLS, f"cargo-about@{VERSION}"], check=True)
    return TOOLS / "bin/cargo-about"


def notices() -> bytes:
    subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=HERE, check=True)
    # wyx-client has no dependency that wyxd lacks.
    manifest: list[str | Path] = ["--manifest-path", HERE.parent / "wyxd/Cargo.toml"]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "notices")
        options: list[str | Path] = [
            "--frozen",
            "--fail",
            "--config",
            HERE / "about.toml",
            "--output-file",
            output,
        ]
        subprocess.run(
            [cargo_about(), "generate", *manifest, *options, HERE / "notices.hbs"], check=True
        )
        return output.read_bytes()


if __name__ == "__main__":
    sys.stdout.buffer.write(notices())
