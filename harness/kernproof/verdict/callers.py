"""Puts into words what the firmware found when it called a kernel as other callers would."""

from kernproof.devices.observation import Event
from kernproof.results.finding import Finding
from kernproof.verdict.context import Context

# The bits of `struct rt_registers` in firmware/runtime/call.h, with RT_ENTRY_MASKS.
_CORE_REGISTERS = (*(f"r{number}" for number in range(13)), "APSR", "FPSCR", "VPR", "PRIMASK or BASEPRI")
_PARTS = {"APSR": "the flags of APSR", "FPSCR": "the flags of FPSCR"}
# `enum rt_earlier_call` in firmware/runtime/report.h.
_SAME_CALL, _OTHER_CONTENTS, _OTHER_ARGUMENT = range(3)
_EVERY_INPUT = 0xFF
# As in firmware/runtime/passes.h.
_OVERLAPPED_BIT = 16
JUST_BEFORE = "just before "
AFTER_OTHER_CASES = Finding(
    "second-call",
    "keeps something in static data, and gives another result after the cases that ran before this one, "
    "so it may pass when it runs alone",
)


def _fp_registers(bits: int) -> list[str]:
    names = []
    for vector in range(8):
        lanes = [f"s{number}" for number in range(4 * vector, 4 * vector + 4) if bits >> number & 1]
        names += [f"q{vector}"] if len(lanes) == 4 else lanes
    return names


def entry_finding(event: Event) -> Finding:
    names = [name for bit, name in enumerate(_CORE_REGISTERS) if event.detail >> bit & 1] + _fp_registers(event.offset)
    words = " and ".join(_PARTS.get(name, name) for name in names) or "several registers together"
    message = f"the result depends on {words} on entry"
    return Finding("uninitialised", message, memory=("registers",), registers=tuple(names))


def second_call_finding(context: Context, event: Event) -> Finding:
    buffer = argument = None
    if event.detail == _SAME_CALL:
        earlier = "the same call"
    elif event.detail == _OTHER_CONTENTS:
        buffer = None if event.offset == _EVERY_INPUT else context.buffers[event.offset].name
        earlier = f"a call with other contents in {buffer or 'its inputs'}, at the same address"
    elif event.detail == _OTHER_ARGUMENT:
        argument = context.columns[event.offset]
        earlier = f"a call with another value for {argument}"
    else:
        return AFTER_OTHER_CASES
    message = f"keeps something in static data, and gives another result after {earlier}"
    return Finding("second-call", message, buffer=buffer, argument=argument)


def alignment_words(context: Context, event: Event) -> str:
    """They follow the message of each finding that only this placing of the buffers brought."""
    if event.offset < 0:
        return "; only with the buffers at certain addresses"
    name, plural = context.buffers[event.buffer].name, "s" * (event.offset != 1)
    return f"; only when {name} starts {event.offset} byte{plural} past a 16-byte boundary"


def in_place_of(context: Context, right: int, wrong: int) -> dict[str, bool]:
    """For each input that the output was laid over, or just before: whether the result stayed the same."""
    names = [item.name for item in context.buffers[:_OVERLAPPED_BIT]]
    places = [*enumerate(names), *enumerate((JUST_BEFORE + name for name in names), _OVERLAPPED_BIT)]
    return {place: bool(right >> bit & 1) for bit, place in places if (right | wrong) >> bit & 1}
