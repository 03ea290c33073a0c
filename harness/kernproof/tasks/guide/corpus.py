"""What a search has seen: for each block, loop count and outcome of a comparison, the best case that shows it."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kernproof.build.sites import Site
from kernproof.build.tracing import EQUAL, OUTCOMES
from kernproof.spec.operator import DATA_KEYS, Case
from kernproof.tasks.guide.copy import Reached, is_thorough

# A site, and a number: 0 for a block that ran, above 0 for how often it did, below 0 for a comparison's outcome.
Feature = tuple[int, int]

# A run counts once more against the budget for each so many callbacks.
WORK_OF_A_RUN = 25_000
_EXACT_COUNTS = 9
_LEAST_GAIN, _MOST_WORK_LEFT = 1.02, 0.6
_MOST_SUSPECTS = 12
# A list on the stack or in scratch most often has room for a count of so many bits.
_LIST_LENGTH_BITS = (4, 5, 6, 8)
# Of the excused cases that run a changed block, those with these numbers are kept.
_SAMPLED_HITS = (1, 2, 4, 16, 64, 256, 1024)
_RARE_HITS = 6
# A kernel that is wrong in place more often than this never worked so, and has lost nothing.
_MOST_LOSSES_IN_PLACE = 3
# Small cases cannot close these gaps between two operands, and the suite's long axes can.
_LARGE_GAPS = range(256, 1 << 20)


@dataclass(frozen=True, eq=False)
class Entry:
    case: Case
    reached: Reached
    # How many runs the search had made with this one.
    number: int
    is_in_suite: bool
    # The changed comparisons that only just had their one outcome, each with that outcome.
    limits: frozenset[Feature]


def rank(entry: Entry) -> tuple[bool, int]:
    """Of two cases that do the same, the one whose output proves more is better, and then the cheaper."""
    return entry.reached.is_spoilt, entry.reached.work


def _is_higher(new: Reached, old: Reached) -> bool:
    """Whether its sums are greater, or as great for far less work."""
    return new.peak > old.peak * _LEAST_GAIN or (new.peak >= old.peak and new.work < old.work * _MOST_WORK_LEFT)


class Corpus:
    def __init__(self, sites: Sequence[Site], changed: frozenset[int]) -> None:
        """`changed` has the sites on lines that were edited."""
        self.sites, self.changed = sites, changed
        self.runs = 0
        self.has_run_the_suite = False
        self.best: dict[Feature, Entry] = {}
        # The features that were first seen since this list was last emptied.
        self.fresh: list[Feature] = []
        # For each comparison: the least gap between its operands, and the case that had it.
        self.closest: dict[int, tuple[int, Entry]] = {}
        # The cases that had more of the changed conditions on their limits at once than any before them.
        self.corners: list[Entry] = []
        self._limits: list[frozenset[Feature]] = [frozenset()]
        # For each changed block: the case with the greatest sums.
        self.summits: dict[int, Entry] = {}
        # The changed blocks that run more or less often with other data.
        self._led_by_data: set[int] = set()
        # The most changed blocks that one case has run.
        self.deepest: set[int] = set()
        self.suspects: list[Entry] = []
        self._wrong_in_place: Counter[str] = Counter()
        self._excused: list[Entry] = []
        self._excused_hits: Counter[int] = Counter()
        # How many cases reached each block: of all, and of the suite's.
        self.hits: Counter[int] = Counter()
        # The blocks that a case has reached in its first pass.
        self._plain: set[int] = set()
        self._suite_hits: Counter[int] = Counter()
        self._in_suite: set[Feature] = set()
        self._blocks_below = functools.cache(self._find_blocks_below)

    def _features(self, reached: Reached) -> list[Feature]:
        features = [(site, 0) for site in reached.blocks]
        for site, count in reached.blocks.items():
            is_exact = count < _EXACT_COUNTS and site in self.changed
            features.append((site, count if is_exact else _EXACT_COUNTS + count.bit_length()))
        for site, (outcomes, _, _) in reached.comparisons.items():
            features += [(site, -outcome) for outcome in OUTCOMES if outcomes & outcome]
        return features

    def _limits_of(self, reached: Reached) -> frozenset[Feature]:
        """A compiler turns `n >= 12` into `n > 11`, so a limit may lie beside equality."""
        changed = ((site, *reached.comparisons[site]) for site in self.changed & reached.comparisons.keys())
        near = ((site, outcomes) for site, outcomes, left, right in changed if abs(left - right) <= 1)
        return frozenset((site, -outcomes) for site, outcomes in near if outcomes in OUTCOMES)

    def _note_records(self, entry: Entry) -> None:
        """A value overflows where it is greatest, and a condition is most often wrong where it only just holds."""
        reached, limits = entry.reached, entry.limits
        if not any(limits <= earlier for earlier in self._limits):
            self._limits.append(limits)
            self.corners.append(entry)
        for site in self.changed & reached.blocks.keys() if reached.peak else ():
            if site not in self.summits or _is_higher(reached, self.summits[site].reached):
                self.summits[site] = entry

    def _note_excused(self, entry: Entry) -> None:
        """A new fault may look like a known defect. Only the baseline can tell, so each block keeps a sample."""
        self._excused_hits.update(blocks := entry.reached.blocks.keys() & self.changed)
        if any(self._excused_hits[site] in _SAMPLED_HITS for site in blocks):
            self._excused.append(entry)

    def _is_far_cheaper(self, feature: Feature, entry: Entry, other: Entry) -> bool:
        """All that is tried from a costly case costs as much, so a changed block is explored again from a cheap one."""
        is_ours = not feature[1] and feature[0] in self.changed and not entry.reached.is_spoilt
        return is_ours and other.reached.work > max(4 * entry.reached.work, WORK_OF_A_RUN)

    def has_cheaper_ways(self, entry: Entry) -> bool:
        blocks = [(site, 0) for site in entry.reached.blocks.keys() & self.changed]
        return bool(blocks) and all(self._is_far_cheaper(block, self.best[block], entry) for block in blocks)

    def add(self, case: Case, reached: Reached, *, is_in_suite: bool) -> Entry:
        self.runs += 1
        self._wrong_in_place.update(reached.wrong_in_place if self.changed else ())
        lost = (place for place in reached.wrong_in_place if 0 < self._wrong_in_place[place] <= _MOST_LOSSES_IN_PLACE)
        reached = reached._replace(suspicions=(*reached.suspicions, *lost))
        entry = Entry(case, reached, self.runs, is_in_suite, self._limits_of(reached))
        features, own_rank = self._features(reached), rank(entry)
        self.hits.update(reached.blocks.keys())
        self.deepest = max(self.deepest, reached.blocks.keys() & self.changed, key=len)
        if not reached.is_spoilt:
            self._note_records(entry)
        if reached.is_excused and not is_in_suite:
            self._note_excused(entry)
        if not is_thorough(case):
            self._plain.update(reached.blocks)
        for feature in features:
            if (best := self.best.get(feature)) is None or self._is_far_cheaper(feature, entry, best):
                self.fresh.append(feature)
            if best is None or own_rank < rank(best):
                self.best[feature] = entry
        if is_in_suite and not reached.is_spoilt:
            self._in_suite.update(features)
            self._suite_hits.update(reached.blocks.keys())
        for site, (_, left, right) in reached.comparisons.items():
            if site not in self.closest or abs(left - right) < self.closest[site][0]:
                self.closest[site] = abs(left - right), entry
        if reached.suspicions:
            self.suspects.append(entry)
        return entry

    def compare_counts(self, entry: Entry, parent: Entry) -> None:
        """If the two differ only in their data, notes the changed blocks that they ran a different number of times."""
        new, old = entry.reached.blocks, parent.reached.blocks
        others = (key for key in entry.case.params if key not in (*DATA_KEYS, "seed"))
        if entry.case.trials == parent.case.trials and all(entry.case[key] == parent.case[key] for key in others):
            self._led_by_data.update(
                site for site in self.changed & new.keys() if new[site] != old.get(site, new[site])
            )

    def densest(self) -> list[Entry]:
        """For each block that the data leads: the cheapest cases that ran it some dozens or hundreds of times."""
        features = ((site, _EXACT_COUNTS + bits) for site in sorted(self._led_by_data) for bits in _LIST_LENGTH_BITS)
        return [self.best[feature] for feature in features if feature in self.best]

    def missing(self, site: int) -> list[int]:
        """The outcomes that the comparison has never had. Equality comes first, being the rarest."""
        unseen = (outcome for outcome in OUTCOMES if (site, -outcome) not in self.best)
        return sorted(unseen, key=lambda outcome: outcome != EQUAL)

    def is_wanted(self, site: int) -> bool:
        """A walk keeps to the edited code, if there is any."""
        return site in self.changed or not self.changed

    def wanted_blocks(self, entry: Entry) -> list[int]:
        return list(filter(self.is_wanted, entry.reached.blocks))

    def is_rare(self, site: int) -> bool:
        """Whether a block is worth going on from: it was edited, or hardly any of the suite's cases reach it."""
        return site in self.changed or (self.has_run_the_suite and self._suite_hits[site] < _RARE_HITS)

    def needs_trials(self, entry: Entry) -> bool:
        """Whether it has run a block that only another alignment, or a call in place, has led to."""
        return is_thorough(entry.case) and any(map(self.is_rare, entry.reached.blocks.keys() - self._plain))

    def _find_blocks_below(self, site: int) -> list[int]:
        """A comparison's branches start on its own line, or just below it."""
        own = self.sites[site]
        below = {(file, line + step) for file, line in own.lines for step in range(4)}
        others = ((at, other) for at, other in enumerate(self.sites) if other.function == own.function)
        return [at for at, other in others if other.kind == "block" and not below.isdisjoint(other.lines)]

    def guards_unreached_code(self, site: int) -> bool:
        return any(block not in self.hits for block in self._blocks_below(site))

    def is_in_the_way(self, site: int) -> bool:
        """Whether the block that follows an edited comparison has never run."""
        blocks = (at for at in range(site, len(self.sites)) if self.sites[at].kind == "block")
        return site in self.changed and next(blocks, None) not in self.hits

    def may_need_large_cases(self) -> bool:
        """Whether an edited block has never run, or with no edit one behind a comparison that was far from turning."""
        if self.changed:
            return any(self.sites[at].kind == "block" for at in self.changed - self.hits.keys())
        return any(gap in _LARGE_GAPS and self.guards_unreached_code(at) for at, (gap, _) in self.closest.items())

    def holders(self, features: Iterable[Feature]) -> list[Entry]:
        """As few of the best cases as have all these features between them."""
        wanted, holders = dict.fromkeys(features), []
        candidates = {entry: set(self._features(entry.reached)) for entry in map(self.best.__getitem__, wanted)}
        while wanted:
            holders.append(best := max(candidates, key=lambda entry: len(candidates[entry] & wanted.keys())))
            covered = candidates.pop(best)
            wanted = {feature: None for feature in wanted if feature not in covered}
        return holders

    def cheapest_suspects(self) -> list[Entry]:
        """One for each set of suspicions, after the first suspect of all."""
        own = [entry for entry in self.suspects if not entry.is_in_suite]
        return [*own[:1], *{entry.reached.suspicions: entry for entry in sorted(own, key=rank, reverse=True)}.values()]

    def excused(self) -> list[Entry]:
        """Those from the blocks with the fewest such cases come first, since the known defect may not reach there."""
        hits, changed = self._excused_hits, self.changed
        return sorted(
            self._excused, key=lambda entry: min(hits[site] for site in entry.reached.blocks.keys() & changed)
        )

    def found(self, most: int) -> list[Entry]:
        """For the real build: the suspects, those that reach new blocks, `most` excused ones and `most` others."""
        suspects = sorted((entry for entry in self.suspects if not entry.is_in_suite), key=rank)
        new = [feature for feature in self.best if feature not in self._in_suite]
        blocks = self.holders(feature for feature in new if not feature[1])
        others = [feature for feature in new if feature[1]]
        changed = self.holders(feature for feature in others if feature[0] in self.changed)
        further = [*changed, *self.holders(feature for feature in others if feature[1] < 0)]
        further = [entry for entry in dict.fromkeys(further) if not entry.is_in_suite][:most]
        chosen = [*self.cheapest_suspects(), *suspects[:_MOST_SUSPECTS], *blocks, *further, *self.excused()[:most]]
        return [entry for entry in dict.fromkeys(chosen) if not entry.is_in_suite]

    def to_step_through(self, most: int) -> list[Entry]:
        """Small cases that between them run each changed block, or each block if none is changed."""
        if not most:
            return []
        changed = [feature for feature in self.best if feature[0] in self.changed and feature[1] >= 0]
        blocks = [feature for feature in changed if not feature[1]] or [(site, 0) for site in sorted(self.hits)]
        # One case's output may hide a spoilt word, so a few others add other counts of the changed loops.
        return list(dict.fromkeys([*self.holders(blocks), *self.holders(changed)[:3]]))[:most]

    def telling_in_suite(self) -> list[Entry]:
        """For a run that has no suite: those of its cases that reach the changed code, and the first suspect."""
        reaching = self.holders((site, 0) for site in sorted(self.hits) if site in self.changed)
        return [entry for entry in dict.fromkeys([*self.suspects[:1], *reaching]) if entry.is_in_suite]
