"""The loss against `torch.cdist`, on every device that is present."""

from itertools import product

import pytest
import torch

import chamfer_eval as ce
from chamfer_eval.torch import chamfer_loss
from examples.fit_sphere import fit_sphere
from tests.shapes import blob

REDUCTIONS = [*product(["mean", "sum", None], ["mean", "sum", "max"]), (None, None)]


@pytest.fixture(params=["cpu", *["cuda"] * torch.cuda.is_available()])
def random(request):
    generator = torch.Generator().manual_seed(0)
    return lambda *shape: (
        torch.randn(*shape, generator=generator, dtype=torch.float64).to(request.param).requires_grad_()
    )


def by_cdist(x, y, normals_x, normals_y, norm):
    """For one pair without padding: each direction's distances, then its normal terms."""
    table = torch.cdist(x, y, p=norm, compute_mode="donot_use_mm_for_euclid_dist") ** norm
    (there, to_y), (back, to_x) = table.min(1), table.min(0)
    cosines = torch.cosine_similarity(normals_x, normals_y[to_y]), torch.cosine_similarity(normals_y, normals_x[to_x])
    return [there, back], [1 - cosine.abs() for cosine in cosines]


@pytest.mark.parametrize(("by_batch", "by_point"), REDUCTIONS[:-1])
@pytest.mark.parametrize(("norm", "single"), list(product([1, 2], [False, True])))
def test_values_and_gradients_match_cdist(by_batch, by_point, norm, single, random):
    x, y, nx, ny, weights = random(3, 200, 3), random(3, 150, 3), random(3, 200, 3), random(3, 150, 3), random(3).abs()
    lengths = torch.tensor([[200, 1, 77], [150, 90, 149]], device=x.device)
    normals = (None, None) if by_point == "max" else (nx, ny)
    ours = chamfer_loss(x, y, *lengths, *normals, weights, by_batch, by_point, norm, single)
    pairs = [by_cdist(x[i, :n], y[i, :m], nx[i, :n], ny[i, :m], norm) for i, (n, m) in enumerate(lengths.T)]
    for kind in (0,) if by_point == "max" else (0, 1):
        terms = [torch.stack([getattr(torch, by_point)(term) for term in pair[kind][: 2 - single]]) for pair in pairs]
        each = torch.stack([term.max() if by_point == "max" else term.sum() for term in terms]) * weights
        expected = {None: each, "sum": each.sum(), "mean": each.sum() / weights.sum()}[by_batch]
        torch.testing.assert_close(ours[kind], expected)
        inputs = [(x, y), (nx, ny)][kind]
        torch.testing.assert_close(
            *(torch.autograd.grad(v.sum(), inputs, retain_graph=True) for v in (ours[kind], expected))
        )


def test_unreduced_terms_are_zero_in_the_padding_whatever_it_holds(random):
    x, y = random(1, 9, 2), random(1, 7, 2)
    padded = torch.cat([x, torch.full_like(x, torch.nan)], dim=1)
    (there, back), normals = chamfer_loss(padded, y, torch.tensor([9]), batch_reduction=None, point_reduction=None)
    expected = by_cdist(x[0], y[0], x[0], y[0], 2)[0]
    torch.testing.assert_close([there[0], back[0]], [torch.cat([expected[0], 0 * expected[0]]), expected[1]])
    assert normals is None
    assert torch.autograd.grad(there.sum() + back.sum(), y)[0].isfinite().all()


def test_gradcheck(random):
    def loss(x, y, normals_x, normals_y):
        return chamfer_loss(x, y, torch.tensor([6, 4]), None, normals_x, normals_y, abs_cosine=False)

    inputs = random(2, 6, 3), random(2, 5, 3), random(2, 6, 3), random(2, 5, 3)
    assert torch.autograd.gradcheck(loss, inputs, nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(loss, inputs, nondet_tol=1e-12)


def test_by_hand_in_every_precision(random):
    points = torch.tensor([[[0.0, 0], [2, 0]], [[0, 0], [3, 0]]], device=random(1).device)
    for dtype in (torch.float16, torch.bfloat16, torch.float32):
        loss, _ = chamfer_loss(*points.to(dtype).split(1))
        assert (loss.item(), loss.device) == (1, points.device)


def test_an_empty_cloud_scores_zero_and_a_nan_is_passed_on(random):
    x, y = random(2, 5, 3), random(2, 4, 3)
    assert chamfer_loss(x, y, torch.tensor([0, 5]), batch_reduction=None)[0].eq(0).tolist() == [True, False]
    assert chamfer_loss(x, y[:, :0])[0] == 0
    assert chamfer_loss(x * torch.nan, y)[0].isnan()


def test_mistakes_are_named(random):
    x = random(2, 5, 3)
    for arguments, cause in [
        ({"y": x[0]}, r"pass y\[None\]"),
        ({"y": x[:1]}, "do not match"),
        ({"y": x, "x_lengths": torch.tensor([6, 1])}, "from 0 to 5"),
        ({"y": x, "point_reduction": None}, "batch_reduction=None"),
        ({"y": x, "batch_reduction": "meen"}, "'mean'"),
        ({"y": x, "weights": -torch.ones(2)}, "negative"),
    ]:
        with pytest.raises(ce.ChamferEvalError, match=cause):
            chamfer_loss(x, **arguments)


def test_the_example_fits_a_sphere_to_a_shape(rng):
    target = blob(5000, rng)
    before, after = (ce.evaluate(fit_sphere(target, steps), target) for steps in (0, 150))
    assert after.metrics["chamfer_l1"] < min(before.metrics["chamfer_l1"] / 4, 1.5 * after.floor["chamfer_l1"])
