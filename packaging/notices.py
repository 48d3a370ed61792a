#!/usr/bin/env python3
"""Print the licences of the crates in the programs. Fail if one is not accepted in about.toml."""

import hashlib
import subprocess
import sys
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
    """They are kept for as long as the dependencies and the settings stay the same."""
    config, template = HERE / "about.toml", HERE / "notices.hbs"
    sources = [HERE.parent / "Cargo.lock", *HERE.parent.glob("*/Cargo.toml"), config, template]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources)))
    kept = TOOLS / digest.hexdigest()
    if not kept.exists():
        subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=HERE, check=True)
        # wyx-client has no dependency that wyxd lacks.
        manifest = HERE.parent / "wyxd/Cargo.toml"
        command: list[str | Path] = [cargo_about(), "generate", "--frozen", "--fail"]
        command += ["--manifest-path", manifest, "--config", config, "--output-file", kept]
        subprocess.run([*command, template], check=True)
    return kept.read_bytes()


if __name__ == "__main__":
    sys.stdout.buffer.write(notices())
