"""Which cases get every alignment and single steps is not left to chance."""

import numpy as np

from kernproof.build.program.table import describe_buffer
from kernproof.spec.any_api import any_api
from kernproof.spec.call import ALIGNMENT_TRIALS, Scratch
from kernproof.spec.generate import edge_cases, sweep_case
from support import KERNELS, edited_snapshot, kernproof, read_results

DIP = '__asm volatile("mov r3, sp; str %0, [r3, #-16]; ldr %0, [r3, #-16]" : "+r"(ip) : : "r3", "memory");'


def buffers_of(cases):
    return {buffer.name for case in cases for buffer in case.prepare(any_api()).buffers()} - {"spare_scratch"}


def test_each_buffer_of_each_kernel_is_in_a_case_that_gets_every_alignment():
    for kernel in KERNELS.values():
        drawn = [sweep_case(kernel, 0, index) for index in range(4)]
        thorough = [case for case in (*edge_cases(kernel), *drawn) if case.trials >= ALIGNMENT_TRIALS]
        assert (kernel.name, buffers_of(drawn) - buffers_of(thorough)) == (kernel.name, set())


def test_the_scratch_of_a_float_kernel_is_aligned_to_its_elements_and_no_more():
    for kernel in (kernel for kernel in KERNELS.values() if kernel.is_float):
        buffers = kernel.case(kernel.operator.typical).prepare(any_api()).buffers() if not kernel.needs else ()
        alignments = {describe_buffer(buffer)[2] for buffer in buffers if isinstance(buffer, Scratch)}
        assert alignments <= {np.dtype(kernel.traits["dtype"]).itemsize}, kernel.name


def test_an_edit_that_dips_below_sp_in_a_rare_tail_is_single_stepped(tmp_path):
    line = "        ip = MAX(ip, 0);\n"
    edit = ("arm_relu6_s8.c", line, f"if (size == 61 && i == 60) {{ {DIP} }}\n{line}")
    options = ("--kernel=arm_relu6_s8", "--target=cortex-m3", "-j1", "--out=out")
    done = kernproof("run", *options, "--cmsis-nn", edited_snapshot(tmp_path / "lib", edit), cwd=tmp_path, guided=True)
    stepped = [result for result in read_results(tmp_path / "out")["results"] if "single_step" in result["case"]]
    assert {finding["kind"] for result in stepped for finding in result["findings"]} == {"below-stack"}
    assert (done.returncode, "an interrupt in arm_relu6_s8 (" in done.stdout) == (1, True)
