from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from kernproof.engine.batches import Batcher, Order


def batches(orders, workers, seconds_per_run=0.001):
    return list(Batcher(lambda _: seconds_per_run, takes_turns=False, seconds=None).batches(orders, workers))


@given(st.lists(st.integers(0, 5000), max_size=5), st.integers(1, 9), st.sampled_from([1e-5, 1e-3, 0.1]))
def test_every_case_is_in_one_batch(counts, workers, seconds_per_run):
    orders = [Order(str(kernel), range(3, 3 + count), (0, 1)) for kernel, count in enumerate(counts)]

    def cases(orders):
        return sorted((order.kernel, number) for order in orders for number in order.numbers)

    assert cases(order for batch in batches(orders, workers, seconds_per_run) for order in batch) == cases(orders)


def test_a_short_run_gives_each_worker_one_batch_and_parts_neighbouring_cases():
    assert [[order.numbers for order in batch] for batch in batches([Order("k", range(400), (0,))], 2)] == [
        [range(0, 400, 2)],
        [range(1, 400, 2)],
    ]


def test_kernels_share_the_first_batches_before_a_deadline():
    orders = [Order(str(kernel), range(10**9), (0, 1, 2)) for kernel in range(80)]
    batcher = Batcher(lambda _: 0.003, takes_turns=True, seconds=60)
    first = list(islice(batcher.batches(orders, 2), 8))
    assert len({order.kernel for batch in first for order in batch}) == 80
