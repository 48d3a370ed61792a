"""Where a binary runs, read from the binary itself, in the words of pip and of npm."""

import re
import struct
from dataclasses import dataclass

ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
ELF_MACHINES = {62: ("x86_64", "x64"), 183: ("aarch64", "arm64")}
PT_INTERP = 3
# A binary names the version of each symbol that it needs. Rust itself needs 2.17.
GLIBC_VERSION = re.compile(rb"\0GLIBC_2\.(\d+)(?:\.\d+)?(?=\0)")
OLDEST_GLIBC = 17

MACH_O_64 = b"\xcf\xfa\xed\xfe"
MACH_O_PROCESSORS = {0x01000007: ("x86_64", "x64"), 0x0100000C: ("arm64", "arm64")}
# Where LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION hold the oldest macOS that runs the file.
MINIMUM_VERSION_OFFSETS = {0x24: 8, 0x32: 12}

PE_MACHINES = {0x8664: ("amd64", "x64"), 0xAA64: ("arm64", "arm64")}


@dataclass(frozen=True)
class Platform:
    wheel_tags: tuple[str, ...]
    os: str
    cpu: str
    # The C library that must be installed, if any.
    libc: str | None = None


def platform_of(*binaries: bytes) -> Platform | None:
    """Where all of them run, or None unless they were built for one platform."""
    minors = [int(minor) for binary in binaries for minor in GLIBC_VERSION.findall(binary)]
    platforms = {read_platform(binary, max([OLDEST_GLIBC, *minors])) for binary in binaries}
    return platforms.pop() if len(platforms) == 1 else None


def read_platform(binary: bytes, glibc_minor: int) -> Platform | None:
    try:
        if binary.startswith(ELF_64_LITTLE_ENDIAN):
            return linux(binary, glibc_minor)
        if binary.startswith(b"MZ"):
            return windows(binary)
        return macos(binary) if binary.startswith(MACH_O_64) else None
    except (KeyError, struct.error):
        return None


def linux(binary: bytes, glibc_minor: int) -> Platform | None:
    number, table, entry_size, entries = struct.unpack_from("<18xH12xQ14xHH", binary)
    machine, cpu = ELF_MACHINES[number]
    for index in range(entries):
        kind, start, size = struct.unpack_from("<I4xQ16xQ", binary, table + index * entry_size)
        if kind == PT_INTERP:
            if b"musl" in binary[start : start + size]:
                # musl has no symbol versions, so only the bare tag can be promised.
                return Platform((f"linux_{machine}",), "linux", cpu, "musl")
            return Platform((f"manylinux_2_{glibc_minor}_{machine}",), "linux", cpu, "glibc")
    # A package that embeds glibc would have to meet the LGPL's terms for it.
    if b"GLIBC_TUNABLES" in binary:
        return None
    families = ("manylinux2014", "manylinux_2_17", "musllinux_1_1")
    return Platform(tuple(f"{family}_{machine}" for family in families), "linux", cpu)


def macos(binary: bytes) -> Platform | None:
    number, commands = struct.unpack_from("<4xI8xI", binary)
    machine, cpu = MACH_O_PROCESSORS[number]
    position = 32
    for _ in range(commands):
        kind, size = struct.unpack_from("<II", binary, position)
        if offset := MINIMUM_VERSION_OFFSETS.get(kind):
            minor, major = struct.unpack_from("<xBH", binary, position + offset)
            # From macOS 11 on, pip knows major versions only.
            version = f"10_{minor}" if major == 10 else f"{major + bool(minor)}_0"
            return Platform((f"macosx_{version}_{machine}",), "darwin", cpu)
        position += size
    return None


def windows(binary: bytes) -> Platform | None:
    (header,) = struct.unpack_from("<60xI", binary)
    signature, number = struct.unpack_from("<4sH", binary, header)
    machine, cpu = PE_MACHINES[number]
    return Platform((f"win_{machine}",), "win32", cpu) if signature == b"PE\0\0" else None
