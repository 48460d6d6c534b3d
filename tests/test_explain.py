"""The maps are about the real model, and lie where they claim to."""

import copy
import itertools
import re
from functools import cache

import numpy as np
import pytest
import timm
import torch
import transformers
from PIL import Image
from torch.nn import functional

import slr
from slr.data.datasets import read_dataset
from slr.explain import maps
from slr.explain.explainer import Explainer
from slr.explain.networks import networks_of, placed
from slr.explain.probe import margin, probe
from slr.explain.results import Question
from slr.media.files import open_media
from slr.media.writing import write_clip
from slr.recognition.classifier import view_dynamic
from slr.recognition.inputs.motion import trim
from slr.rendering import draw_hands, spell
from slr.tracking import Tracker, find_hands
from tests.hands import POSES, film, hand

HEATS = {
    "grad-cam": maps.grad_cam,
    "saliency": lambda found: maps.saliency(found, -1),
    "attention": lambda found: maps.attention(found, 0, 0, for_goal=True),
    "rollout": lambda found: maps.rollout(found, for_goal=True),
}
PICTURE_METHODS = [("letters", "grad-cam"), ("letters", "saliency"), ("ct-net", "grad-cam"), ("ct-net", "attention")]
PICTURE_METHODS += [(name, method) for name in ("dual-path", "gwo-ctransnet") for method in HEATS]


@cache
def explainer(name):
    return Explainer(slr.load(name))


@cache
def network(name, reads):
    (classifier,) = (
        each for each in explainer(name)._recognizer.classifiers if each.config.is_static != (reads == "motion")
    )
    return next(each for each in networks_of(classifier) if each.member.input == reads)


@pytest.fixture(scope="module")
def hands(dataset):
    """Real photos, each with its hand."""
    samples = [sample for sample in read_dataset(dataset("asl-letters")) if sample.split == "val"][::100]
    return [(pixels, find_hands(pixels)[0][0]) for pixels in (open_media(sample.path) for sample in samples)]


def goal_of(module, given):
    return margin(int(module(given[None])[0, :-1].argmax()), None)


def randomised(module):
    torch.manual_seed(0)
    module = copy.deepcopy(module)
    for weight in module.parameters():
        if weight.dim() > 1:
            weight.copy_(weight.flatten()[torch.randperm(weight.numel())].view(weight.shape))
    return module


@pytest.mark.parametrize(("name", "method"), PICTURE_METHODS)
def test_hiding_what_is_lit_costs_more_than_hiding_as_much_elsewhere(hands, name, method):
    own, falls = network(name, "crop"), []
    torch.manual_seed(0)
    for pixels, found in hands:
        given = own.view(pixels, found)[0]
        goal = goal_of(own.module, given)
        heat = HEATS[method](probe(own.module, given, goal))
        cells = functional.adaptive_avg_pool2d(
            functional.interpolate(heat[None], len(given), mode="bilinear"), 4
        ).flatten()
        orders = [cells.argsort(descending=True), *(torch.randperm(16) for _ in range(3))]
        masks = torch.stack([torch.zeros(16).index_fill(0, order[:3], 1) for order in orders]).view(-1, 1, 4, 4)
        hidden = given.lerp(given.mean((0, 1)), functional.interpolate(masks, len(given)).permute(0, 2, 3, 1))
        falls.append([goal(own.module(given[None])[0]) - goal(logits) for logits in own.module(hidden)])
    lit, *elsewhere = np.mean(falls, axis=0)
    assert lit > 1.3 * np.mean(elsewhere) > 0


@pytest.mark.parametrize(("name", "method"), PICTURE_METHODS)
def test_randomised_weights_give_another_map(hands, name, method):
    own, likeness = network(name, "crop"), []
    other = randomised(own.module)
    for pixels, found in hands[:4]:
        given = own.view(pixels, found)[0]
        goal = goal_of(own.module, given)
        both = [HEATS[method](probe(module, given, goal)).flatten().double() for module in (own.module, other)]
        likeness.append(functional.cosine_similarity(*(each - each.mean() for each in both), dim=0, eps=1e-30))
    assert np.mean(likeness) < 0.7


@pytest.mark.parametrize(("name", "reads"), [("letters", "points"), ("lstm-3dcnn", "trail")])
def test_moving_the_lit_joints_lowers_the_score_more_than_moving_others(hands, name, reads):
    own, changes, likeness = network(name, reads), [], []
    other = randomised(own.module)
    for pixels, found in hands:
        given = own.view(pixels, found)[0]
        goal = goal_of(own.module, given)
        weights, blind = (maps.joints(module, given, goal)[0] for module in (own.module, other))
        likeness.append(np.corrcoef(weights, blind)[0, 1])
        for _ in range(24):
            moved = given.repeat(2, *[1] * given.dim())
            for copy_, chosen in zip(moved, (weights.argsort()[-4:], torch.randperm(21)[:4]), strict=True):
                copy_[..., chosen, :2] += torch.randn(4, 2) * found.size * 0.15
            changes.append([goal(own.module(given[None])[0]) - goal(logits) for logits in own.module(moved)])
    lit, others = np.mean(changes, axis=0)
    assert lit > 1.2 * others > 0 and np.mean(likeness) < 0.7


def test_hiding_the_lit_moments_costs_more_than_hiding_others(dataset):
    own, falls = network("asl-words", "motion"), []
    for sample in [sample for sample in read_dataset(dataset("wlasl100")) if sample.split == "val"][::110]:
        tracker = Tracker(faces=True)
        sequence = trim([tracker.update(frame.pixels, frame.time) for frame in open_media(sample.path).frames(15)])
        given = torch.tensor(view_dynamic(own.member, sequence))
        goal = goal_of(own.module, given)
        order = maps.over_time(own.module, given, goal, torch.zeros_like).argsort(descending=True)
        orders = [order, *(torch.randperm(len(given), generator=torch.manual_seed(seed)) for seed in range(5))]
        hidden = torch.stack([given.index_fill(0, each[: len(given) // 3], 0) for each in orders])
        falls.append([goal(own.module(given[None])[0]) - goal(logits) for logits in own.module(hidden)])
    lit, *others = np.mean(falls, axis=0)
    assert lit > np.mean(others)


@pytest.fixture(scope="module")
def external(tmp_path_factory):
    """A timm CNN that crops its input, and a transformers ViT."""
    root = tmp_path_factory.mktemp("external")
    cnn = timm.create_model("test_resnet", num_classes=3)
    torch.nn.init.zeros_(cnn.fc.bias)  # or an untrained one answers by its bias, and no part of the picture has a share
    timm.models._hub.save_for_hf(cnn, root / "cnn", safe_serialization=True)
    config = transformers.ViTConfig(
        hidden_size=16, num_hidden_layers=2, num_attention_heads=2, intermediate_size=16, image_size=64
    )
    transformers.ViTForImageClassification(config).save_pretrained(root / "vit")
    transformers.ViTImageProcessor(size={"height": 64, "width": 64}).save_pretrained(root / "vit")
    return root


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("name", ["letters", "cnn", "vit"])
def test_a_spot_in_the_networks_view_is_drawn_where_it_is_in_the_photo(external, name, mirrored):
    pixels = np.ascontiguousarray(draw_hands([hand("L", 1)])[:, :: -1 if mirrored else 1])
    found = find_hands(pixels)[0][0]
    x, y = found.points[4, :2].round().astype(int)
    pixels[y - 5 : y + 6, x - 5 : x + 6] = 0, 0, 255
    own = network(name if name == "letters" else external / name, "crop")
    given, box = own.view(pixels, found)
    red, _, blue = given.unbind(-1 if name == "letters" else 0)
    rows, columns = np.nonzero(placed((blue - red).relu(), box, pixels) > 0.6)
    assert (columns.mean(), rows.mean()) == pytest.approx((x, y), abs=3)


def test_only_methods_that_fit_are_offered(external):
    assert explainer("digits").methods() == {"joints": []}
    assert list(explainer("letters").methods()) == ["grad-cam", "saliency", "joints"]
    assert explainer("ct-net").methods()["attention"] == [8, 8]
    assert list(explainer(external / "cnn").methods()) == ["grad-cam", "saliency"]
    assert explainer(external / "vit").methods() == {"attention": [2, 2], "rollout": [], "saliency": []}


@pytest.mark.parametrize("name", ["letters", "ct-net", "dual-path", "gwo-ctransnet", "lstm-3dcnn", "cnn", "vit"])
def test_every_method_explains_the_answer_that_predict_gives(external, photo, name):
    own = explainer(external / name if name in ("cnn", "vit") else name)
    (sign,) = own._recognizer.predict(photo).signs
    for method in own.methods():
        explanation = own.explain(photo, Question(method))
        (moment,) = explanation.moments
        assert explanation.summary == f"{sign.label} ({sign.confidence:.0%})"
        assert (moment.joints[0][1] if method == "joints" else moment.heat).max() > 0.5


def test_layers_heads_and_rivals_each_have_their_own_map(photo):
    questions = [Question("attention", layer=layer, head=head) for layer, head in ((1, 1), (1, 2), (2, 1))]
    questions += [Question("grad-cam", "L", rival) for rival in "DY"]
    heats = [explainer("dual-path").explain(photo, question).moments[0].heat for question in questions]
    assert len({heat.tobytes() for heat in heats}) == len(heats)


@pytest.mark.parametrize("name", ["letters", "asl-words", "ect-atso", "lstm-3dcnn"])
def test_a_clip_gets_frames_in_order_with_their_importance(tmp_path, name):
    write_clip(film(lambda time: [hand("V", np.sin(4 * time))], 1.2), tmp_path / "clip.mp4")
    for method in explainer(name).methods(clip=True):
        moments = explainer(name).explain(tmp_path / "clip.mp4", Question(method)).moments
        assert len(moments) > 3 and [each.time for each in moments] == sorted(each.time for each in moments)
        assert len({each.importance for each in moments}) > 1


def test_attention_and_rollout_lie_on_the_hand_more_than_plain_attention_does(hands):
    def on_the_hand(plain):
        near = []
        for (name, method), (pixels, found) in itertools.product(asked, hands[::2]):
            heat = explainer(name).explain(pixels, Question(method, **plain)).moments[0].heat
            peak = np.unravel_index(heat.argmax(), heat.shape)[::-1]
            near.append(np.linalg.norm(found.points[:, :2] - peak, axis=1).min() < 0.4 * found.size)
        return np.mean(near)

    asked = list(itertools.product(("ct-net", "dual-path"), ("attention", "rollout")))
    assert on_the_hand({}) > max(0.6, on_the_hand({"plain": True}) + 0.2)


@pytest.fixture(scope="module")
def jazz(tmp_path_factory):
    write_clip(spell("JAZ", POSES, rate=15), path := tmp_path_factory.mktemp("jazz") / "jaz.mp4")
    return path


def test_a_clip_is_explained_by_the_signs_that_predict_gives(jazz):
    explanation, prediction = explainer("auto").explain(jazz), explainer("auto")._recognizer.predict(jazz)
    assert explanation.answer == prediction.text == "JAZ"
    assert [each.method for each in explanation.signs] == ["path", "grad-cam", "path"]
    for explained, sign in zip(explanation.signs, prediction.signs, strict=True):
        assert explained.words == f"{sign.label} ({sign.confidence:.0%})"
        assert all(sign.start <= moment.time <= sign.end for moment in explained.moments)
    for explained, tip in zip(explanation.signs[::2], (20, 8), strict=True):
        for moment in explained.moments:
            found, (line, now) = find_hands(moment.pixels)[0][0], moment.path
            assert np.linalg.norm(found.points[:, :2] - now, axis=1)[[4, 8, 12, 16, 20]].argmin() == tip // 4 - 1
            assert np.ptp(line, axis=0).max() > found.size / 2


def test_auto_explains_a_word_with_the_word_model(dataset):
    clip = dataset("asl-course") / "signs/please.mp4"
    (sign,) = explainer("auto")._recognizer.predict(clip).signs
    explanation = explainer("auto").explain(clip, Question("grad-cam"))
    assert (explanation.summary, explanation.method) == (f"please: please ({sign.confidence:.0%})", "joints")


@pytest.mark.parametrize(
    ("question", "summary"),
    [
        (Question(label="A"), "CAB: A"),
        (Question(label="u"), "CAB: U, in place of C; U, in place of A; U, in place of B"),
        (Question(versus="B"), "CAB: C, not B; A, not B; B"),
        (Question(label="orange"), "CAB: orange"),
    ],
)
def test_a_question_about_a_clip_keeps_its_answer(clip, question, summary):
    assert re.sub(r" \(\d+%\)", "", explainer("auto").explain(clip, question).summary) == summary


def test_a_narrowed_recognizer_has_its_own_answer_explained(clip):
    narrow = explainer("letters")._recognizer.narrowed("A, B")
    explanation = explainer("letters").explain(clip, reader=narrow)
    assert explanation.answer == narrow.predict(clip).text != "CAB"
    assert {moment.label for moment in explanation.moments} == {"A", "B"}


def test_the_command_writes_a_picture_or_says_why_not(cli, photo, tmp_path):
    out = "--out", tmp_path / "why.png"
    Image.new("RGB", (64, 64)).save(tmp_path / "wall.png")
    assert "no hand found" in cli("explain", tmp_path / "wall.png", *out)[2]
    assert "choose from grad-cam, saliency, joints" in cli("explain", photo, "--method", "rollout", *out)[2]
    assert "needs a clip" in cli("explain", photo, "--model", "asl-words", *out)[2]
    assert (
        "2 layers of 4 heads"
        in cli("explain", photo, "--model", "dual-path", "--method", "attention", "--head", 5, *out)[2]
    )
    assert ", not D (" in cli("explain", photo, "--versus", "d", *out)[1] and Image.open(out[1]).width > 300
    assert "already exists" in cli("explain", photo, *out)[2]
