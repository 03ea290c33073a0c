"""What the runs showed of how a kernel may be called: by two tasks at once, and in place."""

from collections import Counter
from operator import attrgetter

from kernproof.results.record import Record
from kernproof.results.result import IN_PLACE_RUNS


def reentrancy_notes(record: Record) -> list[str]:
    """One for each of the user's kernels that wrote static data."""
    writes = {result.kernel: result.static_data for result in reversed(record.results) if result.static_data}
    return [f"Not re-entrant: {kernel} {words}." for kernel, words in sorted(writes.items())]


def in_place_facts(record: Record) -> list[tuple[str, str]]:
    """The kernels whose output could take an input's place in every run that tried it, with a label."""
    runs = Counter(map(attrgetter("kernel"), record.results))
    tried = Counter(
        (result.kernel, name, is_right)
        for result in record.results
        if result.in_place
        for name, is_right in result.in_place.items()
    )
    inputs: dict[str, list[str]] = {}
    for (kernel, name, is_right), count in sorted(tried.items()):
        if is_right and count >= min(IN_PLACE_RUNS, runs[kernel]) and not tried[kernel, name, False]:
            inputs.setdefault(kernel, []).append(name)
    kernels = "; ".join(f"{kernel} over {' or '.join(names)}" for kernel, names in inputs.items())
    label = "Right in place, where the output has as many elements as the input, or pooling has no padding"
    return [(label, kernels)] * bool(kernels)
