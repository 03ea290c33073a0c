"""What the table of faults knows of a layer that has failed in the user's runtime."""

from collections.abc import Sequence

from msgspec.structs import replace

from kernproof.build.libraries.cmsis_nn import header_revision
from kernproof.engine.plan import Plan
from kernproof.engine.setup import Setup
from kernproof.inputs.models.walk import Walk
from kernproof.results.result import Result
from kernproof.results.run import DefectInfo
from kernproof.tasks.model.faults import RuntimeFaults, summary, warning
from kernproof.verdict.faults import fault_table


class Suspects:
    def __init__(self, walk: Walk, plan: Plan, setup: Setup, library: Sequence[Result]) -> None:
        """`library` has the results of our own calls on this setup."""
        faults = RuntimeFaults(fault_table("tflite"), walk, plan.settings)
        with_scratch = {result.layer for result in library if result.scratch_bytes and result.layer is not None}
        revision = header_revision(plan.libraries.cmsis_nn)
        self._outlook = faults.outlook(setup.build.path, revision, with_scratch, is_dated=False)
        # Those that `live` has given, by their ids.
        self.named: dict[str, DefectInfo] = {}

    def live(self, layer: int, effect: str) -> str | None:
        """The id of a fault that today's runtime has in this layer, and that would show in this way."""
        for met in self._outlook.failures:
            if (met.layer.index, met.fault.effect) == (layer, effect):
                # The flags that tell the table of a mended runtime are not needed beside a real one.
                self.named[met.fault.id] = replace(summary(met.fault), workaround=met.fault.remedy.strip())
                return met.fault.id
        return None

    def others(self, layer: int) -> str:
        """Sentences on the faults that need an older runtime, or one that is built in some way."""
        return " ".join(warning(met.fault) for met in self._outlook.warnings if met.layer.index == layer)
