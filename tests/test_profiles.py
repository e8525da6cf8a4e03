import numpy as np
import pytest

import chamfer_eval as ce
from benchmarks.commands import DTU_GT, DTU_MESH
from chamfer_eval.profile import builtin_text
from tests.shapes import SAMPLES, SQUARE

PRED, GT = np.array([[1.0, 2, 3]]), np.array([[0.0, 0, 0], [2, 4, 4]])  # the box's centre is 1 below PRED


@pytest.fixture
def profile(tmp_path):
    def write(text, name="mine.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(("mode", "size"), [("none", 1), ("cube", 4), ("sphere", 3), ("diagonal", 6)])
def test_normalising_divides_distances_by_the_ground_truths_size(mode, size):
    assert ce.evaluate(PRED, GT, "unit", normalize=mode).metrics["accuracy"] == pytest.approx(6**0.5 / size)


def test_each_side_can_be_normalised_by_itself():
    result = ce.evaluate(GT * 2 + 10, GT, "unit", set={"normalize.by": "each"})
    assert result.metrics["hausdorff"] == pytest.approx(0)
    assert np.allclose(result.transform, [[0.5, 0, 0, -5], [0, 0.5, 0, -5], [0, 0, 0.5, -5], [0, 0, 0, 1]])


def test_scaling_comes_before_normalising():
    assert ce.evaluate(PRED / 10, GT * 2, "unit", scale=10, gt_scale=0.5).metrics == pytest.approx(
        ce.evaluate(PRED, GT, "unit").metrics
    )


def test_a_percentage_ignores_unused_vertices():
    assert ce.evaluate(PRED, (np.vstack([SQUARE[0], [[99, 0, 0]]]), SQUARE[1]), samples=9).gt_edge == 1


def test_a_results_profile_repeats_the_run():
    first = ce.evaluate(*SAMPLES, "dtu", set={"spacing": 0.25}, tau=0.3, scale=1.01, seed=3)
    assert ce.evaluate(*SAMPLES, first.profile, seed=first.seed) == first


def test_the_signature_follows_the_recipe_alone():
    def signature(**options):
        return ce.evaluate(SQUARE, SQUARE, **{"samples": 10} | options).signature

    assert signature() == signature(seed=1, tau=0.3, metrics="hausdorff", scale=2, threads=1)
    changes = {"samples": 11}, {"gt_scale": 2}, {"normalize": "cube"}, {"set": {"measure.within": "<="}}
    assert len({signature(), *(signature(**change) for change in changes)}) == 5


def test_an_edited_profile_cannot_pass_for_the_original(profile, workloads):
    def score(profile, **options):
        return ce.evaluate(workloads / DTU_MESH, workloads / DTU_GT, profile, metrics="accuracy", **options)

    original, copy = score("dtu"), score(profile(builtin_text("dtu")))
    assert (copy.signature, copy.fidelity) == (original.signature, "verified")
    for edited in (score(profile(builtin_text("dtu").replace("even", "up"))), score("dtu", set={"patch": 50})):
        assert edited.signature != original.signature
        assert edited.fidelity == "ours"


def test_extending_changes_adds_and_switches_off_steps(profile):
    profile("extends: dtu\nvalues: {spacing: 25e-2}\nsteps: [{id: thin-gt, when: never}]", "base.yaml")
    result = ce.evaluate(*SAMPLES, profile("extends: base.yaml\nsteps: [{step: voxel, size: 1e-1, before: thin}]"))
    assert [step.id for step in result.steps] == ["read", "check-size", "lattice", "voxel", "thin"]
    assert result.signature.startswith("mine@1|masks:none|voxel:0.1|thin:0.25|")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stepz: []", "unknown key 'stepz'.*Did you mean 'steps'"),
        ("steps: [{step: thinn, spacing: 1}]", "unknown step 'thinn'.*Did you mean 'thin'"),
        ("steps: [{step: thin, spaceing: 1}]", "unknown key 'spaceing' in steps.thin.*Did you mean 'spacing'"),
        ("steps: [{step: thin, spacing: 1, side: perd}]", "in steps.thin.side.*Did you mean 'pred'"),
        ("steps: [{step: thin, spacing: -1}]", "steps.thin.spacing is -1"),
        ("steps: [{step: thin, spacing: .nan}]", "steps.thin.spacing is nan"),
        ("steps: [{step: thin}]", "steps.thin.*missing required field spacing"),
        ("steps: [{step: thin, spacing: $gap}]\nvalues: {gaps: 1}", "Did you mean 'gaps'"),
        ("steps: [{step: thin, spacing: 1}, {step: thin, spacing: 2}]", "two steps have the id 'thin'"),
        ("steps: [{step: dtu-plane}]", "needs a benchmark's scene"),
        ("steps: [thin]", "step 1 has no key 'step'"),
        ("extends: dtu\nvalues: {spacng: 1}", "nothing uses the value 'spacng'.*Did you mean 'spacing'"),
        ("extends: dtu\nsteps: [{id: thinn, spacing: 1}]", "Did you mean 'thin'"),
        ("extends: dtu\nmeasure: {accuracy_cutoff: {limt: 1}}", "in measure.accuracy_cutoff.*Did you mean 'limit'"),
        ("extends: dut", "profile 'dut'.*Did you mean 'dtu'"),
        ("extends: mine.yaml", "extends itself"),
        ("dataset: dtuu", "Did you mean 'dtu'"),
        ("unit: mm\nunit: m", "line 2: the key 'unit' is repeated"),
        ("name: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("title: &a x\nsource: *a", "aliases"),
        ("", "not a mapping"),
        ("version: !!bool x", "not valid YAML"),
    ],
)
def test_a_mistake_is_named_with_the_nearest_valid_word(text, message, profile):
    with pytest.raises(ce.ProfileError, match=f"(?s){message}"):
        ce.evaluate(PRED, GT, profile(text))


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("spaceing", "Did you mean 'spacing'"),
        ("thinn.spacing", "'thin.spacing'"),
        ("thin.spacng", "Did you mean 'spacing'"),
    ],
)
def test_a_misspelt_setting_is_refused(key, message):
    with pytest.raises(ce.ProfileError, match=message):
        ce.evaluate(PRED, GT, "dtu", set={key: 1})


def test_a_setting_does_not_leak_into_the_next_run():
    ce.evaluate(SQUARE, GT, set={"sample.count": 5})
    assert ce.evaluate(SQUARE, GT, metrics="accuracy").steps[-1].pred.points == 100_000


def test_scale_composes_with_a_profiles_own():
    both = {"steps": [{"step": "scale", "factor": 1000}]}
    assert ce.evaluate(PRED * 10, GT, both, scale=0.1).metrics["accuracy"] == pytest.approx(1000 * 6**0.5)


def test_no_change_that_moves_a_score_keeps_the_signature(workloads):
    def score(profile="dtu", **options):
        return ce.evaluate(workloads / DTU_MESH, workloads / DTU_GT, profile, metrics="accuracy", **options)

    late = {
        "name": "dtu",
        "extends": "dtu",
        "fidelity": "verified",
        "steps": [{"step": "scale", "side": "pred", "factor": 1.001}],
    }
    unmasked = score(set={f"dtu-{step}.when": "never" for step in ("box", "mask", "plane")})
    for changed in (score(late), score(set={"dataset": None}), unmasked):
        assert (changed.fidelity, "modified" in changed.title) == ("ours", True)
        assert changed.signature[-8:] != score().signature[-8:]
    assert "masks:none" in unmasked.signature


def test_a_steps_id_moves_no_score_and_numpy_numbers_can_be_set():
    assert (
        ce.evaluate(*SAMPLES, set={"sample.id": "x", "samples": np.int64(900)}).metrics
        == ce.evaluate(*SAMPLES, samples=900).metrics
    )
