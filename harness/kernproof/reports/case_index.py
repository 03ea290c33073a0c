"""Numbers the distinct cases of a record. Each is run on every target, and need be written out only once."""

from collections.abc import Iterable

from kernproof.results.result import CaseEntry, Result


class CaseIndex:
    def __init__(self, results: Iterable[Result]) -> None:
        self.cases: list[CaseEntry] = []
        self._numbers: dict[int, int] = {}
        by_content: dict[str, int] = {}
        by_label: dict[object, int] = {}
        for result in results:
            case = result.case
            if id(case) in self._numbers:
                continue
            # Comparing with the last case of this name and seed is far quicker than spelling the case out.
            label = (result.kernel, str(case.get("name")), str(case.get("seed")))
            number = by_label.get(label)
            if number is None or self.cases[number] != case:
                number = by_label[label] = by_content.setdefault(repr(case), len(self.cases))
                if number == len(self.cases):
                    self.cases.append(case)
            self._numbers[id(case)] = number

    def number(self, result: Result) -> int:
        return self._numbers[id(result.case)]

    def numbers(self, results: Iterable[Result]) -> list[int]:
        return [self._numbers[id(result.case)] for result in results]
