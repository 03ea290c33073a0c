"""kp_resize takes the route that its header promises, and the routes agree."""

import numpy as np
import pytest

from kernproof.errors import DomainError
from kernproof.ops import resize
from kernproof.ops.shared import own
from kernproof.spec.generate import edge_cases
from support import KERNELS, check, check_cases, setup_on

IMAGE = {"layout": "nhwc", "input": [1, 4, 4, 3], "dtype": "uint8"}
PLANES = {"input": [1, 8, 3, 7], "size": [6, 14], "dtype": "float32"}
ROUTES = [
    ("image", IMAGE),
    ("image", IMAGE | {"input": [1, 4, 4, 1], "dtype": "float32", "mode": "lanczos4"}),
    ("image", IMAGE | {"size": 8, "strides": [99, -20, 3, 1]}),
    ("generic", IMAGE | {"strides": [64, 16, 4, 1]}),
    ("generic", IMAGE | {"input": [1, 4, 4, 2]}),
    ("generic", IMAGE | {"dtype": "int8"}),
    ("generic", IMAGE | {"dtype": "float16", "size": 8}),
    ("upsample2", PLANES),
    ("upsample2", PLANES | {"dtype": "float16", "mode": "nearest"}),
    ("upsample2", PLANES | {"layout": "nchw44"}),
    ("upsample2", PLANES | {"layout": "nchw88", "dtype": "float16"}),
    ("generic", PLANES | {"dtype": "int8"}),
    ("generic", PLANES | {"size": [6, 13]}),
    ("generic", PLANES | {"size": [5, 14]}),
    ("generic", PLANES | {"mode": "cubic"}),
    ("generic", PLANES | {"strides": [192, 24, 8, 1]}),
    ("generic", PLANES | {"layout": "nchw88"}),
    ("generic", PLANES | {"layout": "nchw44", "dtype": "int8"}),
    ("packed", PLANES | {"layout": "nchw44", "size": [6, 13]}),
    ("packed", PLANES | {"layout": "nchw88", "dtype": "float16", "size": [5, 14], "mode": "nearest"}),
    ("none", PLANES | {"mode": "area", "misuse": "unsupported"}),
]


def test_each_route_is_taken_when_it_should_be():
    assert [resize.route(KERNELS["kp_resize_route"].case(params)) for _, params in ROUTES] == [
        name for name, _ in ROUTES
    ]
    results = check([{"kernel": "kp_resize_route", **params} for _, params in ROUTES])
    assert [result["outcome"] for result in results] == ["pass"] * len(ROUTES)


def test_the_named_cases_take_every_route():
    assert {resize.route(case) for case in edge_cases(KERNELS["kp_resize"])} == {name for name, _ in ROUTES}


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "cortex-m55"])
def test_doubling_equals_the_general_path_to_the_bit(target):
    """On whole numbers the arithmetic is exact, so the bounds leave one value."""
    kernel = KERNELS["kp_resize"]
    api, planes = setup_on(target).builder.api(kernel), np.random.default_rng(0).integers(-255, 256, PLANES["input"])
    for layout, dtype in (("nchw", "float32"), ("nchw", "float16"), ("nchw44", "float32"), ("nchw88", "float16")):
        general = kernel.case(PLANES | {"dtype": dtype, "strides": [192, 24, 8, 1]}, tensors={"input": planes})
        fast = kernel.case(
            PLANES | {"dtype": dtype, "layout": layout}, tensors={"input": own.from_planes(planes, layout)}
        )
        assert [resize.route(general), resize.route(fast)] == ["generic", "upsample2"]
        (wanted,), (output,) = (case.prepare(api).outputs() for case in (general, fast))
        for bound in (*wanted.bounds, *(own.to_planes(bound, layout) for bound in output.bounds)):
            assert np.array_equal(bound, wanted.expected)
        assert [result["outcome"] for result in check_cases([general, fast], target)] == ["pass", "pass"]


@pytest.mark.parametrize(
    ("kernel", "params", "key"),
    [
        ("kp_resize", {"mode": "area"}, "mode"),
        ("kp_resize", {"layout": "nchw44"}, "input"),
        ("kp_resize", {"misuse": "unsupported"}, "misuse"),
        ("kp_resize_nearest", {"dtype": "float16", "size": 8, "misuse": "no-scratch"}, "misuse"),
        ("kp_resize", IMAGE | {"mode": "area", "size": 1, "misuse": "short-scratch"}, "misuse"),
        ("kp_nchw_to_nchw88_f16", {"input": [1, 12, 2, 2]}, "input"),
        ("kp_resize_bilinear_tflite_s8", {"align_corners": True, "half_pixel_centers": True}, "half_pixel_centers"),
    ],
)
def test_a_case_cannot_pass_by_being_refused_unless_it_says_so(kernel, params, key):
    with pytest.raises(DomainError) as refusal:
        KERNELS[kernel].case(params)
    assert refusal.value.key == key
