"""A case on its way through a run. Its reference and its row are made once, and serve every target."""

from typing import Any

from kernproof.program.binding import Binding
from kernproof.program.table import Row, encode_row
from kernproof.spec.api import Api
from kernproof.spec.call import Call
from kernproof.spec.operator import Case


class Trial:
    def __init__(self, case: Case, *, own: bool = False) -> None:
        """`own` marks a user's case, in which a known defect excuses only an over-read."""
        self.case = case
        self.own = own
        self.entry: dict[str, Any] = case.entry()
        self._prepared: dict[str, tuple[Call, Row]] = {}

    def prepare(self, api: Api, binding: Binding) -> tuple[Call, Row]:
        if api.fingerprint not in self._prepared:
            call = self.case.prepare(api)
            self._prepared[api.fingerprint] = call, encode_row(binding, api, call, self.case["misalign"])
        return self._prepared[api.fingerprint]
