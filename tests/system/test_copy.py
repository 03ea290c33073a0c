"""What the instrumented copy says of a case does not depend on the cases before it."""

from dataclasses import replace

import psutil

from kernproof.spec.call import SHARED_TRIAL
from kernproof.tasks.guide.guide import Guide
from support import KERNELS, executor_for


def emulators():
    return {child.pid for child in psutil.Process().children() if child.name().startswith("qemu")}


def test_one_emulator_serves_many_rounds_and_a_long_loop_leaves_no_mark():
    kernel = KERNELS["arm_relu6_s8"]
    short, long = (replace(kernel.case({"input": [size]}), trials=SHARED_TRIAL) for size in (30, 60_000))
    ((group, _),) = Guide(executor_for([short], guide=True)).tasks([kernel])
    (first,), started = group.copy.run([(short, None)]), emulators()
    lengthy, after = group.copy.run([(long, None), (short, None)])
    assert [first] == [after] == group.copy.run([(short, None)])
    assert emulators() == started != set()
    assert max(first.blocks.values()) in (30, 31)
    # Its callbacks ceased, and its work still counts.
    assert max(lengthy.blocks.values()) < 3000 < 60_000 / 10 < lengthy.work
