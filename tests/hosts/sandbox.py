"""Runs an agent host with a cleared environment, a throw-away home and no network (Linux only)."""

import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mock_server import PORT, Api, Json, serving

REPOSITORY = Path(__file__).resolve().parents[2]
BINARIES = Path(os.environ.get("WYX_TEST_BINARIES", REPOSITORY / "target/debug")).absolute()
# Where the hosts that package.json pins were installed.
HOSTS = Path(os.environ.get("WYX_TEST_HOSTS", REPOSITORY / "target/ci/hosts")).absolute()

Command = Sequence[str | Path]


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


class Sandbox:
    def __init__(self, home: Path, runtime: Path) -> None:
        self.home = home
        self.runtime = runtime
        # The folders that come before the system's on PATH.
        self.path = [BINARIES]
        self.variables: dict[str, str] = {}

    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "PATH": ":".join([*map(str, self.path), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "WYX_RUNTIME_DIR": str(self.runtime),
            **self.variables,
        }

    def host(
        self,
        command: Command,
        folder: Path,
        api: Api = lambda _: None,
        environment: Mapping[str, str] | None = None,
        timeout: float = 120,
    ) -> Outcome:
        """Runs `command` where the only thing to connect to is `api`, at `mock_server.URL`."""
        as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("loopback.py"))]
        ours, theirs = socket.socketpair()
        # Files, since a stray child could hold a pipe open.
        with ours, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            with theirs:
                channel = [str(theirs.fileno()), str(PORT)]
                host = subprocess.Popen(
                    ["unshare", "--net", *as_user, *launcher, *channel, *command],
                    cwd=folder,
                    env={**self.environment(), **(environment or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    pass_fds=[theirs.fileno()],
                    process_group=0,
                )
            try:
                for descriptor in socket.recv_fds(ours, 1, 1)[1]:
                    with serving(api, socket.socket(fileno=descriptor)):
                        host.wait(timeout)
                host.wait(timeout)
            finally:
                if host.returncode is None:
                    os.killpg(host.pid, signal.SIGKILL)
                    host.wait()
            out.seek(0)
            err.seek(0)
            return Outcome(host.returncode, out.read(), err.read())

    def run(self, command: Command, folder: Path) -> str:
        """The output of a program that is not a host, such as git or wyx-client."""
        done = subprocess.run(
            command,
            check=False,
            cwd=folder,
            env=self.environment(),
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, folder: Path) -> None:
        """Commits everything, making the folder a repository if it is not one."""
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        self.run(["git", "init", "--quiet", "--initial-branch=main"], folder)
        self.run(["git", "add", "--all"], folder)
        self.run(["git", *identity, "commit", "--quiet", "--message=Work"], folder)

    def status(self, project: Path) -> Json:
        status: Json = json.loads(self.run(["wyx-client", "status", "--json"], project))
        return status

    def stop_daemons(self) -> None:
        """Ends the daemons that listen in this sandbox's private folder, of whatever build."""
        for path in self.runtime.glob("*/*/socket"):
            with socket.socket(socket.AF_UNIX) as client, suppress(OSError):
                client.connect(str(path))
                peer = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                with open(os.pidfd_open(struct.unpack("3i", peer)[0])) as daemon:
                    signal.pidfd_send_signal(daemon.fileno(), signal.SIGTERM)
                    assert select.select([daemon], [], [], 10)[0], "the daemon did not end"
