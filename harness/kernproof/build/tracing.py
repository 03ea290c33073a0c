"""A build in which every block and comparison calls firmware/guide/trace.c, and the records that this writes."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from kernproof.build.compiler import STRICT_WARNINGS, Build, Compiler
from kernproof.spec.call import Call, Input
from kernproof.spec.library import Library
from kernproof.spec.operator import Kernel, Operator
from kernproof.storage import FIRMWARE

CALLBACK_PREFIX = "__sanitizer_cov_"
# The bits of a comparison's outcomes.
LESS, EQUAL, GREATER = OUTCOMES = 1, 2, 4
# What trace.c records of a site: its address, count, outcomes, closest operands and their distance.
_WORDS_OF_A_SITE = 6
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


def trace_call(path: Path | str = "", number: int = 0) -> Call:
    """Sends what was recorded since the last such call to the file at `path`."""
    return Call({"path": Input("path", np.frombuffer(os.fsencode(path) + b"\0", np.uint8)), "number": number})


SEND_TRACE = Kernel(
    "rt_send_trace",
    Operator("trace", parameters={}, prepare=lambda *_: trace_call(), draw=lambda *_: {}),
    library=Library("the trace", FIRMWARE / "guide", sources=("trace.c",), headers=("trace.h",), flags=STRICT_WARNINGS),
)


def build_for_tracing(build: Build) -> Build:
    """The same target, compiler and macros. Builds that differ only in how they optimise give one such build."""
    macros = (flag[2:] for flag in build.flags if flag.startswith("-D"))
    others = tuple(flag for flag in build.extra.others if not _IN_THE_WAY.match(flag))
    extra = replace(build.extra, opt=None, others=others)
    link_flags = tuple(flag for flag in build.link_flags if not flag.startswith(("-Wl,--wrap", "-fprofile-arcs")))
    return replace(build, opt="O2", defines=tuple(dict.fromkeys(macros)), extra=extra, link_flags=link_flags)


def instrumented(library: Library, compiler: Compiler) -> Library:
    if library == SEND_TRACE.library:
        return library
    uses = instrumented(library.uses, compiler) if isinstance(library.uses, Library) else library.uses
    marks = _MARKED_JUMPS if all(name.endswith((".c", ".s", ".S")) for name in library.source_files()) else ()
    return replace(library, flags=(*library.flags, *_FLAGS[compiler.family], *_ALWAYS, *marks), uses=uses)


def read_traces(content: bytes) -> dict[int, list[list[int]]]:
    """Maps each record's number to its sites, each as its address, count, outcomes and two operands."""
    rows = np.frombuffer(content, "<i4").reshape(-1, _WORDS_OF_A_SITE)[:, :-1].tolist()
    traces, position = {}, 0
    while position < len(rows):
        number, length = rows[position][:2]
        traces[number] = rows[position + 1 : position + 1 + length]
        position += 1 + length
    return traces
