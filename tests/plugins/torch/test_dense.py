import math
from functools import cache

import numpy as np
import pytest

import pcfgc

torch = pytest.importorskip("torch")

from pcfgc_torch import dense_inside  # noqa: E402
from pcfgc_torch.dense.logs import inside_in_logs  # noqa: E402
from pcfgc_torch.dense.scaled import scaled_inside  # noqa: E402

LENGTHS = [7, 2, 4, 3]


def example(phrases=3, tags=4, spread=1.0, dtype=torch.float64, length=7):
    symbols = phrases + tags
    shapes = (4, length, tags), (4, phrases, symbols, symbols), (4, phrases)
    return [(torch.randn(shape) * spread).to(dtype).requires_grad_() for shape in shapes]


def textbook(terms, rules, root):
    """One sentence, a span at a time."""
    terms, rules, root = (x.detach().double().numpy() for x in (terms, rules, root))

    @cache
    def inside(start, end):
        if end - start == 1:
            return np.append(np.full(len(root), -np.inf), terms[start])
        ways = [rules + inside(start, k)[:, None] + inside(k, end) for k in range(start + 1, end)]
        phrases = np.logaddexp.reduce(np.hstack(ways).reshape(len(root), -1), 1)
        return np.append(phrases, np.full(terms.shape[1], -np.inf))

    return np.logaddexp.reduce(inside(0, len(terms))[: len(root)] + root)


def expected(terms, rules, root, lengths=LENGTHS):
    return [textbook(terms[b, :n], rules[b], root[b]) for b, n in enumerate(lengths)]


def gradients(totals, inputs):
    return torch.autograd.grad(totals, inputs, torch.tensor([1.0, -2, 0.5, 3]).to(totals))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("phrases", "spread"), [(1, 1), (3, 1), (35, 3), (3, 40), (3, 1000)])
def test_padded_batches_match_the_textbook(phrases, spread, dtype):
    inputs = example(phrases, 4, spread, dtype)
    with torch.no_grad():
        inputs[0][1, 2:] = math.nan
    totals = dense_inside(*inputs, LENGTHS)
    assert totals.dtype == dtype
    assert totals.tolist() == pytest.approx(expected(*inputs), rel=1e-5, abs=1e-5)
    in_logs = inside_in_logs(*(x.double() for x in inputs), torch.tensor(LENGTHS))
    torch.testing.assert_close(
        gradients(totals, inputs), gradients(in_logs, inputs), rtol=0, atol=1e-4
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_usual_weights_need_no_second_try(dtype):
    assert scaled_inside(*example(30, 60, 3, dtype, 12), torch.tensor([12] * 4))[1].all()


@pytest.mark.parametrize("function", [dense_inside, inside_in_logs])
def test_gradcheck(function):
    inputs, lengths = example(2, 2, length=5), torch.tensor([5, 2, 4, 3])
    assert torch.autograd.gradcheck(lambda *x: function(*x, lengths), inputs, fast_mode=True)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_rows_of_zero_weight_give_no_nan(dtype):
    inputs = terms, rules, _ = example(dtype=dtype)
    with torch.no_grad():
        rules[torch.rand(rules.shape) < 0.5] = -math.inf
        rules[:, 1] = rules[:, :, 4] = terms[:, :, 0] = rules[1] = terms[2, 1] = -math.inf
    totals = dense_inside(*inputs, LENGTHS)
    assert totals.tolist() == pytest.approx(expected(*inputs), rel=1e-5)
    assert totals.isneginf().tolist() == [False, True, True, False]
    for weights, gradient in zip(inputs, gradients(totals, inputs), strict=True):
        assert gradient.isfinite().all()
        assert not gradient[weights.isneginf()].any() and not gradient[1:3].any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_shared_rules_get_the_sum_of_the_gradients(dtype):
    terms, rules, root = inputs = example(dtype=dtype)
    shared = dense_inside(terms, rules[0], root[0], LENGTHS)
    copied = dense_inside(terms, rules[[0] * 4], root[[0] * 4], LENGTHS)
    torch.testing.assert_close(shared, copied)
    torch.testing.assert_close(gradients(shared, inputs), gradients(copied, inputs))


def test_threads_and_modes_change_nothing():
    for dtype in (torch.float32, torch.float64):
        inputs = example(dtype=dtype)
        totals = dense_inside(*inputs).detach()
        torch.set_num_threads(2)
        with torch.inference_mode(), torch.autocast("cpu"):
            torch.testing.assert_close(dense_inside(*inputs), totals)


@pytest.mark.parametrize("length", [0, 1, 3])
def test_fewer_than_two_words_have_no_parse(length):
    inputs = example(length=length, dtype=torch.float32)
    totals = dense_inside(*inputs, [0] + [min(length, 1)] * 3)
    assert totals.isneginf().all()
    assert not any(gradient.any() for gradient in gradients(totals, inputs))


def test_bad_shapes_and_lengths_are_refused():
    terms, rules, root = example()
    with pytest.raises(pcfgc.PcfgcError, match=r"but got \(4, 7, 3\), \(4, 3, 7, 7\)"):
        dense_inside(terms[..., :3], rules, root)
    with pytest.raises(pcfgc.PcfgcError, match="from 0 to 7"):
        dense_inside(terms, rules, root, [8, 2, 2, 2])
