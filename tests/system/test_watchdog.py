from support import check


def test_the_slowest_sound_kernel_is_no_timeout():
    (result,) = check([{"kernel": "arm_softmax_s8", "input": [2, 1500]}], "cortex-m0", opts=("O0",))
    assert result["outcome"] == "pass"
