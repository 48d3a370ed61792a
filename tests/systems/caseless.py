"""Mounts a folder so that case and Unicode form are ignored, and kept, as on APFS.

Usage: caseless.py FOLDER MOUNT_POINT. It runs until that is unmounted.
"""

import os
import sys
import unicodedata
from pathlib import Path
from typing import Any

from mfusepy import FUSE, Operations

STAT_FIELDS = ("st_ino", "st_mode", "st_nlink", "st_uid", "st_gid", "st_size")


def folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


class Caseless(Operations):  # type: ignore[misc]
    use_ns = True

    def __init__(self, top: Path) -> None:
        self.top = top

    def real(self, path: str) -> Path:
        """Each name as its folder lists it, or as it is given if it is new."""
        if os.path.lexists(exact := f"{self.top}{path}"):
            return Path(exact)
        found = self.top
        for name in filter(None, path.split("/")):
            if not os.path.lexists(found / name):
                alike = (it for it in os.listdir(found) if folded(it) == folded(name))
                found /= next(alike, name)
            else:
                found /= name
        return found

    def getattr(self, path: str, fh: int | None = None) -> dict[str, int]:
        found = os.fstat(fh) if fh else self.real(path).lstat()
        times = {f"st_{it}time": getattr(found, f"st_{it}time_ns") for it in "acm"}
        return times | {field: getattr(found, field) for field in STAT_FIELDS}

    def readdir(self, path: str, fh: int) -> list[tuple[str, dict[str, int], int]]:
        entries = ((it.name, it.lstat()) for it in self.real(path).iterdir())
        return [(name, {"st_ino": it.st_ino, "st_mode": it.st_mode}, 0) for name, it in entries]

    def rename(self, old: str, new: str) -> None:
        source, target = self.real(old), self.real(new)
        source.rename(target.with_name(Path(new).name) if source == target else target)

    def open(self, path: str, flags: int) -> int:
        return os.open(self.real(path), flags)

    def create(self, path: str, mode: int, flags: int) -> int:
        return os.open(self.real(path), flags | os.O_CREAT, mode)

    def read(self, path: str, size: int, offset: int, fh: int) -> bytes:
        return os.pread(fh, size, offset)

    def write(self, path: str, data: bytes, offset: int, fh: int) -> int:
        return os.pwrite(fh, data, offset)

    def release(self, path: str, fh: int) -> None:
        os.close(fh)

    def truncate(self, path: str, length: int, fh: int | None = None) -> None:
        os.truncate(fh or self.real(path), length)

    def utimens(self, path: str, times: Any = None) -> None:
        os.utime(self.real(path), **({"ns": times} if times else {}), follow_symlinks=False)

    def chmod(self, path: str, mode: int) -> None:
        self.real(path).chmod(mode)

    def mkdir(self, path: str, mode: int) -> None:
        self.real(path).mkdir(mode)

    def mknod(self, path: str, mode: int, dev: int) -> None:
        os.mknod(self.real(path), mode, dev)

    def rmdir(self, path: str) -> None:
        self.real(path).rmdir()

    def unlink(self, path: str) -> None:
        self.real(path).unlink()

    def link(self, target: str, source: str) -> None:
        self.real(target).hardlink_to(self.real(source))

    def symlink(self, target: str, source: str) -> None:
        os.symlink(source, self.real(target))

    def readlink(self, path: str) -> str:
        return os.readlink(self.real(path))


if __name__ == "__main__":
    # Without the kernel's caches, a name that is gone in one spelling is gone in all.
    uncached = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0}
    options = {"foreground": True, "nothreads": True, "use_ino": True, "hard_remove": True}
    FUSE(Caseless(Path(sys.argv[1])), sys.argv[2], **options, **uncached)
