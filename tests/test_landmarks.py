"""Users' own landmarks, pose files, and the tutorials' layouts."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pose_format import Pose

import slr
from slr.data.datasets import read_dataset
from slr.rendering import in_pixels, perform
from tests.hands import POSES, hand

SIZE = 640, 480


def fractions(points):
    return in_pixels(points, *SIZE) / (640, 480, 640)


def spelled(text):
    """(frames, 1, 21, 3), with NaN while the hand is down."""
    return np.array([[fractions(p) * (np.nan if p[0, 1] > 3 else 1)] for _, p in perform(text, POSES, 30, 0.8)])


def as_objects(points):
    return [SimpleNamespace(x=x, y=y, z=z) for x, y, z in points]


AS_GIVEN = {
    "one hand": lambda points: points,
    "lists": lambda points: points.tolist(),
    "beside a missing hand": lambda points: np.stack([points * np.nan, points]),
    "beside zeros": lambda points: np.stack([points, points * 0]),
    "a tasks result": lambda points: SimpleNamespace(hand_landmarks=[as_objects(points)]),
    "a holistic result": lambda points: SimpleNamespace(
        left_hand_landmarks=None, right_hand_landmarks=SimpleNamespace(landmark=as_objects(points)), pose_landmarks=None
    ),
}


@pytest.mark.parametrize("form", AS_GIVEN)
def test_one_frame_reads_as_a_letter(letters, form):
    landmarks = slr.Landmarks.from_mediapipe(AS_GIVEN[form](fractions(hand("W"))), SIZE)
    prediction = letters.predict(landmarks)
    assert prediction.text == "W" and prediction.hands[0].points == pytest.approx(fractions(hand("W"))[:, :2], abs=1e-5)


@pytest.mark.parametrize("nothing", [None, [], np.full((21, 3), np.nan), SimpleNamespace(multi_hand_landmarks=None)])
def test_no_hand_is_no_error(letters, nothing):
    assert letters.predict(slr.Landmarks.from_mediapipe(nothing, SIZE)).message == "no hand found"


def test_spelling_with_j_and_z_whole_or_frame_by_frame(letters):
    points, stream = spelled("JAZZ CAB"), letters.stream()
    for at, frame in enumerate(points):
        stream.push(slr.Landmarks.from_mediapipe(frame, SIZE), at / 30)
    assert letters.predict(slr.Landmarks.from_mediapipe(points, SIZE, fps=30)).text == stream.finish() == "JAZZ CAB"


@given(st.lists(st.booleans(), min_size=2, max_size=20))
def test_hands_keep_their_ids_however_their_order_swaps(swaps):
    pair = np.stack([fractions(hand("L", -1.5)), fractions(hand("V", 1.5))])
    landmarks = slr.Landmarks.from_mediapipe([pair[::-1] if swap else pair for swap in swaps], SIZE, fps=30)
    assert len({(seen.id, seen.centre[0] < 320) for frame in landmarks for seen in frame.hands}) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.zeros((21, 2)), SIZE), "shape"),
        ((np.full((40, 21, 3), 0.5), SIZE), "with fps"),
        ((np.full((21, 3), 300), SIZE), "look like pixels"),
        (("hand", SIZE), "expected points"),
        ((np.zeros((21, 3)), (480, 640, 3)), "width, height"),
        ((np.zeros((9, 1, 21, 3)), SIZE, 0), "fps"),
        ((np.zeros((0, 1, 21, 3)), SIZE, 30), "no frames"),
    ],
)
def test_bad_landmarks_name_the_cause(arguments, cause):
    with pytest.raises(slr.SlrError, match=cause):
        slr.Landmarks.from_mediapipe(*arguments)


def test_a_model_that_needs_pixels_says_so():
    model, landmarks = slr.load("dual-path"), slr.Landmarks.from_mediapipe(fractions(hand("W")), SIZE)
    for read in (model.predict, model.stream().push):
        with pytest.raises(slr.SlrError, match="dual-path needs pixels"):
            read(landmarks)


@pytest.mark.parametrize("name", ["letters", "asl-words", "dual-path", "ect-atso", "lstm-3dcnn"])
def test_a_vocabulary_on_the_embedding_scores_as_the_whole_network_does(name):
    from slr.runtime import open_network

    for classifier in slr.load(name).classifiers:
        for member, (encoder, head) in zip(classifier.config.members, classifier.networks, strict=True):
            example = np.random.default_rng(0).random(member.shape, np.float32) * (255 if member.uses_pixels else 1)
            whole = open_network(classifier.checkpoint.folder / member.file)
            assert head.logits(encoder(example)[0]) == pytest.approx(whole(example)[0], abs=1e-3)


def test_track_writes_pose_files_that_read_as_their_sources(cli, photo, clip, tmp_path):
    assert cli("track", photo, clip, "--out", tmp_path)[0] == 0
    status, out, _ = cli("predict", tmp_path, "--json")
    assert status == 0 and [json.loads(line)["text"] for line in out.splitlines()] == ["CAB", "L"]
    pose = Pose.read((tmp_path / "cab.pose").read_bytes())
    assert (pose.header.dimensions.width, pose.body.fps) == (640, pytest.approx(15, abs=0.01))
    assert pose.body.confidence.sum(axis=(1, 2)).tolist() == [21] * len(pose.body.data)  # the other hand is masked
    assert "already exists" in cli("track", clip, "--out", tmp_path)[2]
    assert "both be written" in cli("track", clip, clip.with_suffix(".mov"), "--out", tmp_path / "new")[2]
    (tmp_path / "cab.pose").write_bytes((tmp_path / "cab.pose").read_bytes()[:5000])
    (tmp_path / "l.pose").write_text("shopping list")
    assert cli("predict", tmp_path)[2].count("not a pose file, or it is damaged or cut short") == 2


def test_a_real_clip_and_its_pose_file_give_the_same_words(cli, dataset, tmp_path):
    clips = [sample.path for sample in read_dataset(dataset("wlasl100")) if sample.split == "val"][::45]
    assert cli("track", *clips, "--out", tmp_path)[0] == 0
    words = slr.load("asl-words")
    texts = [words.predict(path).text for path in clips]
    assert [words.predict(tmp_path / f"{path.stem}.pose").text for path in clips] == texts and any(texts)


def test_files_from_pose_formats_own_holistic_tool(old_mediapipe, dataset, tmp_path):
    def holistic(clip):
        tool = old_mediapipe.with_name("video_to_pose")
        out = tmp_path / f"{clip.stem}.pose"
        subprocess.run([tool, "--format", "mediapipe", "-i", clip, "-o", out], check=True, capture_output=True)
        return out

    words = slr.load("asl-words")
    # Holistic loses hands that touch, which leaves too little of BOOK to type it.
    assert words.lookup(holistic(dataset("wlasl100") / "book/69241.mp4"))[0].label == "book"
    deaf = holistic(dataset("wlasl100") / "deaf/14901.mp4")
    assert words.predict(deaf).text == "deaf"
    with (tmp_path / "normal.pose").open("wb") as file:
        Pose.read(deaf.read_bytes()).normalize().write(file)
    assert words.predict(tmp_path / "normal.pose").text == "deaf"


SHAPES = {"peace": "V", "shaka": "Y"}


def takes():
    rng = np.random.default_rng(0)
    return [
        (label, fractions(hand(shape, *rng.normal(0, 0.2, 3)))) for label, shape in SHAPES.items() for _ in range(6)
    ]


def table(rows, separator=","):
    def write(root):
        (root / "hands.csv").write_text("\n".join(separator.join(map(str, row)) for row in rows()))
        return root / "hands.csv"

    return write


def named(axes):
    return [f"{axis}{joint}" for joint in range(21) for axis in axes]


def from_the_wrist(root):
    """As in the best-known tutorial: no header, numbers for labels, and their names in a second file."""
    offsets = [(label, ((points - points[0])[:, :2] * SIZE).ravel()) for label, points in takes()]
    (root / "hands_classifier_label.csv").write_text("\n".join(SHAPES))
    return table(lambda: [[f"{list(SHAPES).index(label):e}", *row / np.abs(row).max()] for label, row in offsets])(root)


def files(save):
    def write(root):
        for at, (label, points) in enumerate(takes()):
            (root / "set" / label).mkdir(parents=True, exist_ok=True)
            save(root / "set" / label / str(at), points)
        return root / "set"

    return write


LAYOUTS = {
    "header": table(lambda: [["label", *named("xyz")], *([label, *p.ravel()] for label, p in takes())]),
    "label last, no header": table(lambda: [[*p.ravel(), label] for label, p in takes()]),
    "all x first, decimal commas": table(
        lambda: [
            ["My hands"],
            ["Class", *sorted(named("xyz"), key=lambda name: name[0])],
            *([label, *(str(value).replace(".", ",") for value in p.T.ravel())] for label, p in takes()),
            ["Total", *[3] * 63],
        ],
        ";",
    ),
    "from the wrist": from_the_wrist,
    "arrays": files(np.save),
    "poses": files(lambda path, points: slr.Landmarks.from_mediapipe(points, SIZE).save(path.with_suffix(".pose"))),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_holds_the_same_hands(tmp_path, layout):
    samples = read_dataset(LAYOUTS[layout](tmp_path))
    assert [sample.label for sample in samples] == [label for label, _ in takes()]

    def shape(points):
        return (points - points[0])[:, :2] / np.ptp(points[:, 1])

    assert shape(samples[0].landmarks().points[0, 0]) == pytest.approx(shape(takes()[0][1] * (640, 480, 1)), abs=1e-3)


@pytest.mark.parametrize("layout", ["from the wrist", "poses"])
def test_landmarks_train_a_model_that_reads_photos(cli, tmp_path, layout):
    from tests.hands import photo_of

    data, model = LAYOUTS[layout](tmp_path), tmp_path / "model"
    assert cli("train", data, "--out", model, "--set", "steps=60")[0] == 0
    assert [slr.load(model).predict(photo_of(shape)).text for shape in SHAPES.values()] == list(SHAPES)
    out = cli("benchmark", "accuracy", data, "--split", "val", "--model", model, "--records", tmp_path)[1]
    assert json.loads(out)["scores"]["accuracy"] == 1


def test_a_folder_of_holistic_frames_is_one_take(tmp_path):
    pose = np.tile([0.5, 0.3, 0, 1], (33, 1))
    pose[[7, 8], 0] = 0.55, 0.45
    for label in ("hello", "thanks"):
        (take := tmp_path / "MP_Data" / label / "0").mkdir(parents=True)
        for at in range(12):
            right = fractions(hand("B", at / 10))
            np.save(take / str(at), np.concatenate([pose.ravel(), np.zeros(468 * 3 + 63), right.ravel()]))
    hello, thanks = read_dataset(tmp_path)
    frames = list(hello.landmarks())
    assert (hello.label, thanks.label, len(frames)) == ("hello", "thanks", 12)
    assert np.diff([frame.hands[0].centre[0] for frame in frames]) == pytest.approx([480 / 46] * 11, abs=0.01)
    assert frames[0].face.centre == pytest.approx((320, 144)) and len(frames[0].hands) == 1
    np.save(take / "3", np.zeros(100))
    with pytest.raises(slr.SlrError, match=r"3\.npy: its shape is \(100,\)"):
        thanks.landmarks()


def test_a_label_may_be_a_sequence_or_nothing(dataset):
    signs = {sample.path.stem: sample.signs for sample in read_dataset(dataset("asl-course"))}
    assert (signs["icecream"], signs["goodnight"], signs["num22"]) == (["ice cream"], ["good", "night"], [])
