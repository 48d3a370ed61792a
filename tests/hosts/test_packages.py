"""Each way to install wyx, outside the checkout."""

import hashlib
import json
import os
import shutil
import struct
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from platforms import Platform, platform_of
from sandbox import BINARIES, REPOSITORY

PACK = [sys.executable, REPOSITORY / "packaging/build.py"]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([*PACK, "--binaries", BINARIES, "--out", folder], check=True)
    return folder


def one(folder, pattern):
    [path] = folder.glob(pattern)
    return path


def assert_works(claude, store, programs):
    """With only a link to the client on PATH, as pipx and package managers leave it."""
    client = programs / "wyx-client"
    assert client.read_bytes()[:4] == b"\x7fELF", "an interpreter would start before each hook"
    links = claude.sandbox.home / "links"
    links.mkdir()
    (links / "wyx-client").symlink_to(client)
    claude.sandbox.path = [links]
    claude.assert_main_job(store)
    daemon = Path(f"/proc/{claude.sandbox.status(store)['pid']}/exe")
    assert daemon.resolve() == (programs / "wyxd").resolve()


def test_cargo_install_from_git(claude, store, checkout, tmp_path):
    # Cargo keeps its clone in its home, so it gets one that shares only the downloaded crates.
    home = tmp_path / "cargo"
    home.mkdir()
    for name in ("registry", "config.toml"):
        (home / name).symlink_to(Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), name))
    install = ["cargo", "install", "--locked", "--debug", "--root", home]
    subprocess.run(
        [*install, "--git", checkout.as_uri(), "wyxd", "wyx-client"],
        cwd=tmp_path,
        env={**os.environ, "CARGO_HOME": str(home), "CARGO_TARGET_DIR": str(tmp_path / "target")},
        check=True,
    )
    for folder in (tmp_path / "target", home / "git", checkout):
        shutil.rmtree(folder)
    assert_works(claude, store, home / "bin")


def test_the_wheel(claude, store, dist, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv/bin"
    subprocess.run([programs / "pip", "install", "--no-index", one(dist, "*.whl")], check=True)
    assert_works(claude, store, programs)


def test_the_npm_package_without_scripts(claude, store, dist, tmp_path):
    install = ["npm", "install", "--global", "--offline", "--ignore-scripts", "--no-audit"]
    places = ["--prefix", tmp_path / "npm", "--cache", tmp_path / "cache"]
    subprocess.run([*install, *places, one(dist, "*.tgz")], check=True)
    assert_works(claude, store, tmp_path / "npm/bin")


def test_there_is_one_version(sandbox, dist):
    cargo = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]
    with tarfile.open(one(dist, "*.tgz")) as archive:
        npm = json.load(archive.extractfile("package/package.json"))
    versions = {
        "plugin": json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_text())["version"],
        "npm": npm["version"],
        "wheel": one(dist, "*.whl").name.split("-")[1],
        "binary": sandbox.run(["wyx-client", "--version"], sandbox.home).split()[1],
    }
    assert versions == dict.fromkeys(versions, cargo["version"])


def test_each_package_has_the_notices_of_its_crates(dist):
    with zipfile.ZipFile(one(dist, "*.whl")) as wheel:
        [name] = (name for name in wheel.namelist() if name.endswith("/THIRD-PARTY-NOTICES"))
        notices = wheel.read(name)
    with tarfile.open(one(dist, "*.tgz")) as archive:
        assert archive.extractfile("package/THIRD-PARTY-NOTICES").read() == notices
    tree = ["cargo", "tree", "--edges=normal", "--prefix=none", "-p", "wyxd", "-p", "wyx-client"]
    lines = subprocess.check_output(tree, cwd=REPOSITORY, text=True).splitlines()
    crates = {tuple(line.split()[:2]) for line in lines if line and not line.startswith("wyx")}
    assert len(crates) > 100
    assert {it for it in crates if f"  {it[0]} {it[1][1:]}".encode() not in notices} == set()
    assert b"Permission is hereby granted" in notices


def test_the_action_checks_with_the_programs_of_a_release(dist, shop, tmp_path):
    package, release = one(dist, "*.tgz"), tmp_path / "release"
    release.mkdir()
    shutil.copy(package, release)
    # This stands in for GitHub's command.
    (tmp_path / "gh").write_text(f'#!/bin/sh\ncp "{release}/$6" "{release}/$8" .\n')
    (tmp_path / "gh").chmod(0o755)
    environment = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "GITHUB_ACTION_PATH": str(REPOSITORY),
        "GITHUB_PATH": str(tmp_path / "path"),
        "RUNNER_OS": "Linux",
        "RUNNER_ARCH": package.name.split("-")[2].upper(),
        "RUNNER_TEMP": str(tmp_path),
        "WYX_FAIL_ON": "high",
    }

    def run(checksum, since=""):
        (release / "SHA256SUMS").write_text(f"{checksum}  {package.name}\n")
        command, variables = [REPOSITORY / "packaging/action"], {**environment, "WYX_SINCE": since}
        return subprocess.run(
            command, cwd=shop, env=variables, capture_output=True, text=True, check=False
        )

    checksum = hashlib.sha256(package.read_bytes()).hexdigest()
    assert run(checksum).returncode == 0
    (shop / "src/payments/refund.ts").write_text('import "../orders/repository";\n')
    done = run(checksum, since="HEAD")
    assert done.returncode == 1
    assert "::error file=src/payments/refund.ts" in done.stdout
    assert "checksum" in run("0" * 64).stderr


def test_a_windows_binary_is_tagged_by_its_processor():
    binary = struct.pack("<2s58xI4sH", b"MZ", 64, b"PE", 0x8664)
    assert platform_of(binary) == Platform(("win_amd64",), "win32", "x64")
    assert platform_of(binary[:66]) is None


def test_what_is_not_a_binary_is_not_packed(tmp_path):
    for program in ("wyx-client", "wyxd"):
        (tmp_path / program).write_text("#!/bin/sh\n")
    command = [*PACK, "--binaries", tmp_path, "--out", tmp_path / "dist"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "no pair of binaries" in done.stderr
    assert not (tmp_path / "dist").exists()


def test_dynamic_binaries_are_tagged_with_the_newest_glibc_that_either_needs():
    shell = Path("/bin/sh").read_bytes()
    platform = platform_of(shell, shell + b"\0GLIBC_2.101\0GLIBC_2.9\0")
    assert platform.wheel_tags == (f"manylinux_2_101_{os.uname().machine}",)
    assert platform.libc == "glibc"


def test_only_a_static_binary_is_tagged_for_every_linux():
    arm = struct.pack("<6s12xH12xQ14xHH6xI52x", b"\x7fELF\x02\x01", 183, 64, 56, 1, 1)
    tags = ("manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64")
    assert platform_of(arm) == Platform(tags, "linux", "arm64")
    assert platform_of(arm[:70]) is None
    assert platform_of(arm + b"GLIBC_TUNABLES") is None


@pytest.mark.parametrize(
    ("processor", "command", "tag", "cpu"),
    [
        (0x0100000C, (0x32, 24, 1, 11 << 16), "macosx_11_0_arm64", "arm64"),
        (0x0100000C, (0x32, 24, 1, 13 << 16 | 3 << 8), "macosx_14_0_arm64", "arm64"),
        (0x01000007, (0x24, 16, 10 << 16 | 12 << 8, 0), "macosx_10_12_x86_64", "x64"),
    ],
)
def test_a_macos_binary_is_tagged_with_the_oldest_system_that_runs_it(processor, command, tag, cpu):
    binary = struct.pack("<II8xI12xII4I", 0xFEEDFACF, processor, 2, 0x19, 8, *command)
    assert platform_of(binary) == Platform((tag,), "darwin", cpu)


def test_bash_completes_commands_and_values(sandbox):
    script = """
        source <(wyx-client completions bash)
        function=$(complete -p wyx-client | grep -o '_wyx[^ ]*')
        offer() {
            COMP_WORDS=(wyx-client "$@") COMP_CWORD=$#
            "$function" wyx-client "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[*]}"
        }
        offer stat
        offer check --format js
    """
    assert sandbox.run(["bash", "-c", script], sandbox.home) == "status\njson\n"
