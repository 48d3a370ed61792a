#!/usr/bin/env python3
"""Build wyx and pack it for this machine's platform, as a Python wheel and an npm package.

Both install the native binaries themselves as the commands, so no interpreter starts before a hook.
"""

import argparse
import base64
import gzip
import hashlib
import io
import json
import stat
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

from notices import notices
from platforms import Platform, platform_of
from vsix import write_vsix

REPOSITORY = Path(__file__).resolve().parent.parent
PROGRAMS = ("wyx-client", "wyxd")
SUMMARY = "Architecture guardrails for coding agents"
PACKAGE = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]

Files = dict[str, bytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binaries", type=Path, metavar="FOLDER", help="pack these instead of building"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", default=REPOSITORY / "dist", help="default: dist"
    )
    options = parser.parse_args()
    try:
        folder = (options.binaries or build()).absolute()
        suffix = ".exe" if (folder / "wyxd.exe").exists() else ""
        binaries = {name + suffix: (folder / (name + suffix)).read_bytes() for name in PROGRAMS}
        platform = platform_of(*binaries.values())
        if platform is None:
            sys.exit(f"error: {folder} has no pair of binaries for one platform that wyx packs")
        if platform.os == sys.platform and PACKAGE["version"] not in version_in(folder):
            sys.exit(f"error: the binaries in {folder} are not of version {PACKAGE['version']}")
        licences = {
            "LICENSE": (REPOSITORY / "LICENSE").read_bytes(),
            "THIRD-PARTY-NOTICES": notices(),
        }
        options.out.mkdir(parents=True, exist_ok=True)
        print(write_wheel(options.out, binaries, licences, platform))
        print(write_npm_package(options.out, binaries, licences, platform))
        write_vsix(options.out, PACKAGE["version"])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


def version_in(folder: Path) -> list[str]:
    return subprocess.check_output([folder / "wyx-client", "--version"], text=True).split()


def build() -> Path:
    """Returns the folder that holds the binaries."""
    command = ["cargo", "build", "--release", "--locked", "-p", "wyxd", "-p", "wyx-client"]
    command += ["--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=REPOSITORY).splitlines())
    return next(Path(item["executable"]).parent for item in messages if item.get("executable"))


def write_wheel(out: Path, binaries: Files, licences: Files, platform: Platform) -> Path:
    stem = f"wyx-{PACKAGE['version']}"
    files = {f"{stem}.data/scripts/{name}": binary for name, binary in binaries.items()}
    files |= {f"{stem}.dist-info/licenses/{name}": text for name, text in licences.items()}
    files[f"{stem}.dist-info/METADATA"] = lines(
        "Metadata-Version: 2.4",
        "Name: wyx",
        f"Version: {PACKAGE['version']}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {PACKAGE['license']}",
        *(f"License-File: {name}" for name in licences),
    )
    files[f"{stem}.dist-info/WHEEL"] = lines(
        "Wheel-Version: 1.0",
        "Generator: wyx",
        "Root-Is-Purelib: false",
        *(f"Tag: py3-none-{tag}" for tag in platform.wheel_tags),
    )
    record = f"{stem}.dist-info/RECORD"
    entries = [f"{name},sha256={digest(data)},{len(data)}" for name, data in files.items()]
    files[record] = lines(*entries, f"{record},,")

    path = out / f"{stem}-py3-none-{'.'.join(platform.wheel_tags)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode(name)) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def write_npm_package(out: Path, binaries: Files, licences: Files, platform: Platform) -> Path:
    manifest = {
        "name": f"wyx-{platform.os}-{platform.cpu}",
        "version": PACKAGE["version"],
        "description": SUMMARY,
        "license": PACKAGE["license"],
        "os": [platform.os],
        "cpu": [platform.cpu],
        **({"libc": [platform.libc]} if platform.libc else {}),
        "bin": {Path(name).stem: f"bin/{name}" for name in binaries},
        "preferUnplugged": True,
    }
    files = {"package.json": lines(json.dumps(manifest, indent=2)), **licences}
    files |= {f"bin/{name}": binary for name, binary in binaries.items()}

    path = out / f"{manifest['name']}-{PACKAGE['version']}.tgz"
    # With no time stamp, the same binaries give the same bytes.
    with gzip.GzipFile(path, "wb", mtime=0) as packed, tarfile.open(None, "w", packed) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(data), mode(name)
            archive.addfile(entry, io.BytesIO(data))
    return path


def mode(path: str) -> int:
    return 0o755 if Path(path).stem in PROGRAMS else 0o644


def lines(*texts: str) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


if __name__ == "__main__":
    main()
