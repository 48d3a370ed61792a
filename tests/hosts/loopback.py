"""Runs first in a new network namespace: opens the mock's port there, then becomes the host.

Usage: loopback.py CHANNEL PORT COMMAND...

The listening socket goes back over the descriptor CHANNEL, so the mock itself runs in the test's
process, and is all that the host can reach.
"""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def main() -> None:
    descriptor, port, *command = sys.argv[1:]
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with (
        socket.socket(fileno=int(descriptor)) as channel,
        socket.create_server(("127.0.0.1", int(port))) as listener,
    ):
        socket.send_fds(channel, [b"."], [listener.fileno()])
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
