"""The parts of the guided search that need no emulator."""

import pytest

from kernproof.build.sites import Site
from kernproof.build.tracing import EQUAL, LESS
from kernproof.spec.draws import Draw
from kernproof.tasks.guide.changes import Constants
from kernproof.tasks.guide.copy import Reached
from kernproof.tasks.guide.corpus import Corpus
from kernproof.tasks.guide.edits import edited
from kernproof.tasks.guide.mutations import Mutator
from kernproof.tasks.guide.places import Places
from kernproof.tasks.guide.pools import Pools
from kernproof.tasks.guide.solver import Solver
from kernproof.tasks.guide.values import Values
from support import KERNELS

CONVOLUTION = KERNELS["arm_convolve_s8"]


def mutator_of(case):
    places, draw = Places(case.kernel), Draw("steps")
    return Mutator(places, Values(places, [case], draw, Constants([], [])), draw, [])


class Walked:
    """Pools for code of two blocks, both changed."""

    def __init__(self):
        self.corpus = Corpus([Site("", 0, "f", "block", set(), set())] * 2, frozenset((0, 1)))
        self.pools = Pools(self.corpus, Places(CONVOLUTION), Draw("pools"))

    def add(self, blocks, **keys):
        reached = Reached(dict.fromkeys(blocks, 1), {}, 100, (), False, 0, 1)
        entry = self.corpus.add(CONVOLUTION.case(keys), reached, is_in_suite=False)
        self.pools.add(entry, is_a_step=True)
        return entry


def test_the_children_of_one_case_do_not_push_an_unlike_one_out():
    walked = Walked()
    unlike = walked.add([0], input=(2, 9, 7, 3), filter=(1, 2), out_channels=5)
    for channels in range(1, 200):
        walked.add([0], input=(1, 8, 8, channels))
    assert unlike in walked.pools[0, 0]


def test_a_block_that_no_step_reaches_again_does_not_hold_the_walk():
    walked = Walked()
    walked.add([0, 1])
    started = []
    for _ in range(40):
        started += [pool for _, (_, pool) in zip(range(50), walked.pools.starts(), strict=False)]
        for _ in range(50):
            walked.add([0])
    assert started[1000:].count((0, 0)) > 100


@pytest.mark.parametrize(("keys", "growth"), [({"input": (1, 8, 80, 4)}, 10), ({"dilation": (1, 3)}, 1)])
def test_a_longer_image_is_more_work_and_a_dilation_is_not(keys, growth):
    assert Places(CONVOLUTION).growth(CONVOLUTION.case({}), CONVOLUTION.case(keys)) == growth


@pytest.mark.parametrize("kernel", ["arm_softmax_s8", "arm_fully_connected_s8"])
def test_a_tensor_of_two_axes_is_taken_past_16_bits(kernel):
    case = KERNELS[kernel].case({"input": (3, 20)})
    shapes = [edited(case, edit)["input"] for edit in mutator_of(case).past_16_bits(case)]
    assert any(rows > 2 and depth > 2 and rows * depth > 1 << 16 for rows, depth in shapes)


def test_the_depth_of_one_matrix_follows_that_of_the_other():
    case = KERNELS["arm_batch_matmul_s8"].case({"input": (1, 1, 4, 8), "rhs": (1, 1, 3, 8)})
    assert edited(case, {("rhs", 3): 353})["input"] == (1, 1, 4, 353)
    assert edited(case, {("input", 3): 353})["rhs"] == (1, 1, 3, 353)


def test_the_channels_follow_the_number_of_groups():
    case = edited(CONVOLUTION.case({"input": (1, 5, 5, 6), "out_channels": 4, "groups": 2}), {("groups", None): 9})
    assert (case["input"], case["out_channels"]) == ((1, 5, 5, 27), 18)


def test_a_case_that_looks_like_a_known_defect_is_kept_for_the_block_that_has_few_such():
    corpus = Walked().corpus
    corpus.add(CONVOLUTION.case({}), Reached({0: 1, 1: 1}, {}, 100, (), False, 0, 1), is_in_suite=True)
    for blocks in [{0: 1}] * 40 + [{0: 1, 1: 1}] + [{0: 1}] * 40:
        corpus.add(CONVOLUTION.case({}), Reached(blocks, {}, 100, (), True, 0, 1, (), True), is_in_suite=False)
    assert [entry.reached.blocks for entry in corpus.found(1)] == [{0: 1, 1: 1}]


def test_only_a_block_whose_count_follows_the_data_is_filled_further():
    corpus = Walked().corpus

    def add(blocks, **keys):
        return corpus.add(CONVOLUTION.case(keys), Reached(blocks, {}, 100, (), False, 0, 1), is_in_suite=False)

    parent = add({0: 2, 1: 2})
    corpus.compare_counts(add({0: 20, 1: 2}, out_channels=20), parent)
    assert corpus.densest() == []
    corpus.compare_counts(sparse := add({0: 2, 1: 20}, special_values="sparse"), parent)
    assert corpus.densest() == [sparse]


def test_only_the_first_cases_that_are_wrong_in_place_are_suspects():
    corpus = Walked().corpus
    for places in [("just before input",)] * 20 + [("just before input", "input")]:
        corpus.add(CONVOLUTION.case({}), Reached({0: 1}, {}, 100, (), False, 0, 1, places), is_in_suite=False)
    assert [entry.reached.suspicions for entry in corpus.suspects] == [("just before input",)] * 3 + [("input",)]


def test_a_slope_that_was_learnt_on_one_case_takes_another_to_the_limit():
    case, site = CONVOLUTION.case({"out_channels": 5}), Site("", 0, "f", "comparison", set(), set())
    places, draw = Places(CONVOLUTION), Draw("slopes")
    solver = Solver([site], places, Values(places, [case], draw, Constants([], [])), draw, [])
    entry = Corpus([site], frozenset()).add(
        case, Reached({}, {0: (LESS, 56, 144)}, 1, (), False, 0, 1), is_in_suite=True
    )
    solver.learn(0, ("out_channels", None), 4)
    assert list(solver.along_slopes(entry, 0, EQUAL)) == [{("out_channels", None): 27}]
