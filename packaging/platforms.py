"""Where a binary runs, read from the binary itself, in the words of pip and of npm."""

import struct
from dataclasses import dataclass

ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
ELF_MACHINES = {62: ("x86_64", "x64"), 183: ("aarch64", "arm64")}
PT_INTERP = 3

MACH_O_64 = b"\xcf\xfa\xed\xfe"
MACH_O_PROCESSORS = {0x01000007: ("x86_64", "x64"), 0x0100000C: ("arm64", "arm64")}
# Where LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION hold the oldest macOS that runs the file.
MINIMUM_VERSION_OFFSETS = {0x24: 8, 0x32: 12}


@dataclass(frozen=True)
class Platform:
    wheel_tags: tuple[str, ...]
    os: str
    cpu: str
    # The C library that must be installed, if any.
    libc: str | None = None


def platform_of(binary: bytes) -> Platform | None:
    try:
        if binary.startswith(ELF_64_LITTLE_ENDIAN):
            return linux(binary)
        return macos(binary) if binary.startswith(MACH_O_64) else None
    except (KeyError, struct.error):
        return None


def linux(binary: bytes) -> Platform:
    number, table, entry_size, entries = struct.unpack_from("<18xH12xQ14xHH", binary)
    machine, cpu = ELF_MACHINES[number]
    for index in range(entries):
        kind, start, size = struct.unpack_from("<I4xQ16xQ", binary, table + index * entry_size)
        if kind == PT_INTERP:
            # It needs this machine's libraries, which is all that the bare tag promises.
            libc = "musl" if b"musl" in binary[start : start + size] else "glibc"
            return Platform((f"linux_{machine}",), "linux", cpu, libc)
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
