"""The getters that host tools call, built as plain C, must answer as the target's own do."""

import pytest

from kernproof.errors import KernproofError
from support import check, edited_snapshot, kinds

DEPTHWISE = {"kernel": "arm_depthwise_conv_wrapper_s8", "input": [1, 3, 4, 8], "filter": 2}
DILATED = DEPTHWISE | {"dilation": 2}
GETTERS = "arm_depthwise_conv_get_buffer_sizes_s8.c"
CALL = "size = arm_depthwise_conv_s8_opt_get_buffer_size{}(input_dims, filter_dims);"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Both getters for host tools now follow the build's macros: right on their own core, and 0 as plain C."""
    edits = [(GETTERS, CALL.format(suffix), CALL.format("")) for suffix in ("_dsp", "_mve")]
    return str(edited_snapshot(tmp_path_factory.mktemp("library"), *edits))


@pytest.mark.parametrize(("target", "suffix", "size"), [("cortex-m4", "_dsp", 64), ("cortex-m55", "_mve", 1984)])
def test_a_getter_that_misleads_host_tools_is_found(library, target, suffix, size):
    broken, sound = check([DEPTHWISE, DILATED], target, cmsis_nn=library)
    assert (broken["outcome"], kinds(broken), sound["outcome"]) == ("fail", ["scratch-size"], "pass")
    (finding,) = broken["findings"]
    assert (finding["buffer"], finding["target_bytes"], finding["host_bytes"]) == ("scratch", size, 0)
    assert f"arm_depthwise_conv_wrapper_s8_get_buffer_size{suffix}," in finding["message"]
    assert broken["scratch_touched_bytes"], "the kernel still runs, with the target's size"


@pytest.mark.parametrize("target", ["cortex-m3", "cortex-m4", "cortex-m55"])
def test_the_snapshot_agrees_with_itself(target):
    assert [result["outcome"] for result in check([DEPTHWISE, DILATED], target)] == ["pass", "pass"]


def test_a_getter_that_is_declared_and_never_defined_stops_nothing(tmp_path):
    edit = (GETTERS, "arm_depthwise_conv_wrapper_s8_get_buffer_size_dsp(", "unused(")
    (result,) = check([DEPTHWISE], "cortex-m4", cmsis_nn=str(edited_snapshot(tmp_path, edit)))
    assert result["outcome"] == "pass"


def test_getters_that_do_not_build_as_plain_c_are_an_error(tmp_path):
    include = '#include "arm_nnsupportfunctions.h"'
    edit = (GETTERS, include, f"{include}\n#ifndef ARM_MATH_DSP\n#error DSP only\n#endif")
    with pytest.raises(KernproofError, match=r"(?s)do not build as plain C.*DSP only"):
        check([DEPTHWISE], "cortex-m4", cmsis_nn=str(edited_snapshot(tmp_path, edit)))
