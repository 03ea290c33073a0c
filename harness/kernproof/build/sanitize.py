"""A build in which undefined behaviour calls firmware/runtime/undefined.c."""

from dataclasses import replace

from kernproof.build.library_flags import LibraryFlags
from kernproof.errors import KernproofError

_FLAG = "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,pointer-overflow"
HANDLER_PREFIX = "__ubsan_handle_"


def sanitized(flags: LibraryFlags) -> LibraryFlags:
    if flags.prebuilt:
        raise KernproofError("--sanitize compiles checks into the library, so it needs its sources and no --archive.")
    # The checks make a compiler warn of code that it does not warn of otherwise.
    return replace(flags, label=f"{flags.label} --sanitize".strip(), others=(*flags.others, _FLAG, "-Wno-error"))
