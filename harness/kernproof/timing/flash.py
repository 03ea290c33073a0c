"""What ordinary flash adds to an estimate. docs/timing-method.md says how these figures were chosen."""

from kernproof.timing.blocks import Edges

LINE_BYTES = 8
# Of the first and the last line of a run of code, on average.
_UNUSED_BYTES = LINE_BYTES - 2
# The wait states of an STM32L4R5 at 120 MHz (ST's RM0432), whose cache for data is too small to hold weights.
CYCLES_FOR_A_LINE_OF_CONSTANTS = 5
# What is left of them after prefetching and caches. This is the only fitted figure.
CYCLES_FOR_A_LINE_OF_CODE = 0.66


def fetched_lines(edges: Edges) -> float:
    """The mean over all the places where a linker might put the code. After a jump, a line is fetched anew."""
    fetched = 0
    for (before, after), count in edges.items():
        if after:
            has_jumped = before is None or before[-1].end != after[0].address
            fetched += count * (after[-1].end - after[0].address + has_jumped * _UNUSED_BYTES)
    return fetched / LINE_BYTES


def wait_cycles(lines_of_code: float, constant_bytes: int) -> int:
    lines_of_constants = constant_bytes / LINE_BYTES
    return round(lines_of_code * CYCLES_FOR_A_LINE_OF_CODE + lines_of_constants * CYCLES_FOR_A_LINE_OF_CONSTANTS)
