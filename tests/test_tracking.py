import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slr.data.datasets import read_dataset
from slr.media.clips import Clip
from slr.rendering import draw_hands, spell
from slr.tracking import Tracker, find_hands
from slr.tracking.reference import ReferenceTracker
from slr.tracking.region import Region
from tests.hands import POSES, film, hand


def compare(clips):
    """Hands found by MediaPipe's graph and by us, and the distances between their points, in palms."""
    theirs = ours = 0
    distances = []
    for frames in clips:
        reference, tracker = ReferenceTracker(), Tracker()
        for frame in frames:
            expected, found = reference.update(frame.pixels), tracker.update(frame.pixels, frame.time).hands
            theirs, ours = theirs + len(expected), ours + len(found)
            for points in expected if found else []:
                distances.append(min(np.linalg.norm(points - h.points, axis=1).mean() / h.size for h in found))
    return theirs, ours, distances


def test_parity_with_mediapipe_on_rendered_hands(needs_mediapipe):
    theirs, ours, distances = compare([spell("LYV", POSES, rate=15)])
    assert ours >= theirs > 30
    assert np.median(distances) < 0.02


def test_parity_with_mediapipe_on_real_signing(needs_mediapipe, dataset):
    samples = [sample for sample in read_dataset(dataset("wlasl100")) if sample.split == "val"][::50]
    theirs, ours, distances = compare(Clip(sample.path).frames() for sample in samples)
    assert ours >= 0.97 * theirs > 200
    assert np.median(distances) < 0.06


def test_two_hands_keep_their_ids_as_they_move():
    tracker, sides = Tracker(), {}
    for frame in film(lambda t: [hand("L", -1.6, t / 2), hand("V", 1.6 - t / 2)], 1):
        for found in tracker.update(frame.pixels, frame.time).hands:
            sides.setdefault(found.id, set()).add(bool(found.centre[0] < 200))
    assert sorted(map(sorted, sides.values())) == [[False], [True]]


def test_a_hand_that_leaves_is_gone_at_once_and_the_frame_may_change_size():
    tracker = Tracker()
    pictures = [draw_hands([hand("B")])] * 3 + [draw_hands([]), draw_hands([hand("B")], 240, 320)]
    assert [len(tracker.update(pixels, at / 30).hands) for at, pixels in enumerate(pictures)] == [1, 1, 1, 0, 1]


def test_points_land_on_the_hand_in_a_photo_and_in_its_mirror_image():
    pose = hand("L", 1)
    pixels, drawn = draw_hands([pose]), pose[:, :2] * 480 / 4.6 + (320, 336)
    for picture, expected in ((pixels, drawn), (pixels[:, ::-1], drawn * (-1, 1) + (640, 0))):
        for reading in find_hands(picture)[0]:
            assert np.linalg.norm(reading.points[:, :2] - expected, axis=1).mean() < 0.2 * reading.size


@given(st.floats(-100, 350), st.floats(-100, 350), st.floats(20, 300), st.floats(-4, 4))
def test_a_cut_shows_the_pixels_that_its_region_maps_to(x, y, side, angle):
    ramps = np.stack([*np.indices((250, 250))[::-1], np.zeros((250, 250))], -1).astype(np.uint8)
    region = Region(x, y, side, angle)
    cut = region.cut(ramps, 64)
    for column, row in ((32, 32), (8, 50)):
        expected = np.clip(region.to_frame((np.array([column, row]) + 0.5) / 64), 0, 249)
        assert cut[row, column, :2] == pytest.approx(expected, abs=4) or not cut[row, column].any()
    if 0 < x < 250 and 0 < y < 250:
        assert cut[32, 32, :2] == pytest.approx((x, y), abs=7)


def test_a_sliding_hand_is_carried_along_and_a_changed_one_is_read_at_once():
    tracker, frames = Tracker(), film(lambda t: [hand("L" if t < 1 else "Y", t / 2)], 1.02, rate=30)
    *sliding, changed = (tracker.update(frame.pixels, frame.time).hands[0] for frame in frames)
    assert np.mean([each.carried for each in sliding]) > 0.5 and not changed.carried
    wrists = np.array([each.centre[0] for each in sliding[5:]])
    assert wrists - np.arange(len(wrists)) * 300 / 4.6 / 60 == pytest.approx(wrists[0], abs=3)
