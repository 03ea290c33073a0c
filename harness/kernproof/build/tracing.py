"""A build in which every block and comparison calls firmware/guide/trace.c, and the records that this writes."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace

from kernproof.build.compiler import Build, Compiler
from kernproof.spec.library import Library

CALLBACK_PREFIX = "__sanitizer_cov_"
# The bits of a comparison's outcomes.
LESS, EQUAL, GREATER = OUTCOMES = 1, 2, 4
# What trace.c records of a site: its address, count, outcomes and closest operands, and two words of its own.
_SITE = struct.Struct("<IIIii8x")
# Each operand of && must keep its own branch, and each statement its own block, even `x = 0`. At -O0 Helium's assembly
# does not compile.
_GCC_KEEPS_BLOCKS = (
    "--param=logical-op-non-short-circuit=0",
    *("-fno-tree-ccp", "-fno-tree-copy-prop", "-fno-tree-forwprop", "-fno-tree-fre"),
    *("-fno-thread-jumps", "-fno-reorder-blocks"),
)
_FLAGS = {
    "gcc": ("-Og", "-fsanitize-coverage=trace-pc,trace-cmp", *_GCC_KEEPS_BLOCKS),
    "clang": ("-O1", "-fsanitize-coverage=bb,trace-pc,trace-cmp,no-prune", "-Xclang", "-fsanitize=fuzzer-no-link"),
}
_ALWAYS = (
    "-w",
    # A callback that is jumped to would not know its caller.
    "-fno-optimize-sibling-calls",
)
# A bare jump has no instruction that would show whether it ran. C++ would not take these in a constexpr function.
_MARKED_JUMPS = tuple(f'-D{word}=if(({{__asm__ volatile("nop");0;}})){{}}else {word}' for word in ("break", "continue"))
_IN_THE_WAY = re.compile(r"-flto|-fsanitize=|-Wno-error$|-g0$")


def build_for_tracing(build: Build) -> Build:
    """The same target, compiler and macros. Builds that differ only in how they optimise give one such build."""
    macros = (flag[2:] for flag in build.flags if flag.startswith("-D"))
    others = tuple(flag for flag in build.extra.others if not _IN_THE_WAY.match(flag))
    extra = replace(build.extra, opt=None, others=others)
    link_flags = tuple(flag for flag in build.link_flags if not flag.startswith(("-Wl,--wrap", "-fprofile-arcs")))
    return replace(build, opt="O2", defines=tuple(dict.fromkeys(macros)), extra=extra, link_flags=link_flags)


def instrumented(library: Library, compiler: Compiler) -> Library:
    uses = instrumented(library.uses, compiler) if isinstance(library.uses, Library) else library.uses
    marks = _MARKED_JUMPS if all(name.endswith((".c", ".s", ".S")) for name in library.source_files()) else ()
    return replace(library, flags=(*library.flags, *_FLAGS[compiler.family], *_ALWAYS, *marks), uses=uses)


def read_trace(content: bytes) -> Iterator[tuple[int, int, int, int, int]]:
    """Each site that a case reached, as its address, count, outcomes and two operands."""
    return _SITE.iter_unpack(content)
