import itertools
import multiprocessing
import random
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import pytest

import pcfgc
from pcfgc.corpus.batch import PAUSE, open_workers, ordered_map


def uneven(number):
    if number % 997 in range(900, 920):  # slow inputs in a row, once chunks have grown
        time.sleep(0.004)
    return -number


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_every_input_is_done_once_and_in_order(jobs):
    seen = []

    def function(number):
        seen.append(number)
        return uneven(number)

    assert list(ordered_map(function, range(3000), jobs)) == [-n for n in range(3000)]
    assert sorted(seen) == list(range(3000))


def test_threads_run_at_once():
    together = threading.Barrier(3, timeout=20)
    assert sorted(ordered_map(lambda _: together.wait(), range(3), 3)) == [0, 1, 2]


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("culprit", ["function", "inputs"])
def test_an_exception_comes_in_its_turn(jobs, culprit):
    def check(number):
        return number if number != 500 else 1 / 0

    function, inputs = (
        (check, range(900)) if culprit == "function" else (int, map(check, range(900)))
    )
    outputs = []
    with pytest.raises(ZeroDivisionError):
        outputs.extend(ordered_map(function, inputs, jobs))
    assert outputs == list(range(500))


def test_nothing_is_read_past_a_pause_until_all_before_it_is_out():
    outputs = []

    def inputs():
        for number in range(300):
            yield number
            if number % 7 == 0:
                yield PAUSE
                assert len(outputs) == number + 1

    outputs.extend(ordered_map(str, inputs(), 4))
    assert outputs == list(map(str, range(300)))


def test_an_abandoned_iterator_reads_a_bounded_way_and_leaves_no_thread():
    before, numbers = set(threading.enumerate()), itertools.count()
    outputs = ordered_map(uneven, numbers, 3)
    assert list(itertools.islice(outputs, 5)) == [0, -1, -2, -3, -4]
    del outputs
    assert set(threading.enumerate()) <= before
    assert next(numbers) < 100_000


def test_an_interrupt_reaches_a_task_without_end():
    started = threading.Event()

    def endless(_):
        started.set()
        while True:
            time.sleep(0.001)

    def inputs():
        yield 0
        started.wait()
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        list(ordered_map(endless, inputs(), 2))
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("jobs", [1, 2])
def test_workers_take_several_streams_with_shared_arguments(jobs):
    with open_workers(pow, jobs) as workers:
        found = [[*itertools.chain(*workers.batches(range(4), power))] for power in (2, 3)]
    assert found == [[0, 1, 4, 9], [0, 1, 8, 27]]


def test_jobs_must_be_positive():
    with pytest.raises(pcfgc.PcfgcError, match="at least 1"):
        list(ordered_map(str, [1], 0))


def answers(parser, sentence):
    result = parser.parse(sentence)
    trees = [(str(parse.tree), round(parse.logprob, 9)) for parse in result.k_best(3)]
    return trees, result.count, round(result.inside, 9), result.error


def some_sentences(count):
    rng = random.Random(0)
    phrases = ["with the telescope", "in a park", "with a dog", "the"]
    return [" ".join(["I saw the man", *rng.choices(phrases, k=n % 4)]) for n in range(count)]


@pytest.mark.parametrize("backend", ["cyk", "earley", "auto"])
def test_a_fresh_parser_is_safe_between_threads(backend):
    grammar, sentences = pcfgc.load("telescope"), some_sentences(40)
    alone, shared = (pcfgc.Parser(grammar, backend) for _ in range(2))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        found = list(ordered_map(lambda sentence: answers(shared, sentence), sentences, 6))
    finally:
        sys.setswitchinterval(interval)
    assert found == [answers(alone, sentence) for sentence in sentences]


def test_a_used_parser_can_be_sent_to_another_process():
    parser, sentences = pcfgc.Parser(pcfgc.load("telescope"), "cyk", "unit"), some_sentences(4)
    here = [answers(parser, sentence) for sentence in sentences]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(answers, itertools.repeat(parser), sentences)) == here
