import itertools
import shutil
import subprocess
import tracemalloc
import wave
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import slr
from slr.media.clips import Clip, Frame
from slr.media.files import is_photo, media_in
from slr.media.timing import Clock, Pacer
from slr.media.writing import write_clip
from slr.rendering import draw_hands, spell
from tests.conftest import require
from tests.hands import POSES, hand


def encode(frames, path, codec="libx264", pixels="yuv420p", turns=0, start=0, options=None, title=""):
    with av.open(str(path), "w", options=options) as container:
        container.metadata["title"] = title
        quick = {
            "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
            "libvpx": {"deadline": "realtime"},
        }
        stream = container.add_stream(codec, rate=15, options=quick.get(codec, {}))
        stream.cctx.height, stream.cctx.width = np.rot90(frames[0].pixels, turns).shape[:2]
        stream.cctx.pix_fmt, stream.codec_context.time_base = pixels, Fraction(1, 1000)
        if turns:
            stream.set_display_rotation(-90 * turns)
        for frame in frames:
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(frame.pixels, turns)), format="rgb24")
            picture.pts, picture.time_base = round((start + frame.time) * 1000), Fraction(1, 1000)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def without_repeats(frames):
    return [next(same) for _, same in itertools.groupby(frames, lambda frame: id(frame.pixels))] + frames[-1:]


def join(frames, path, start):
    """Two recordings, each with its own clock, end to end."""
    parts = b""
    for part, shift in ((frames[:22], 5), (frames[22:], start)):
        encode(part, path, start=shift)
        parts += path.read_bytes()
    path.write_bytes(parts)


def animate(frames, path):
    """Pillow stores a pause as one long frame."""
    first, *rest = (Image.fromarray(frame.pixels).reduce(2) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=70, speed=10, method=0)


SAVED_AS = {
    "portrait.mov": lambda frames, path: encode(frames, path, turns=1),
    "upside-down.mp4": lambda frames, path: encode(frames, path, turns=2),
    "10-bit-hevc.mp4": lambda frames, path: encode(frames, path, "libx265", "yuv420p10le"),
    "variable-rate.mkv": lambda frames, path: encode([f for at, f in enumerate(frames) if at < 20 or at % 3], path),
    "late-start.ts": lambda frames, path: encode(frames, path, start=100),
    "no-duration.webm": lambda frames, path: encode(frames, path, "libvpx", options={"live": "1"}),
    "pauses-as-long-frames.mkv": lambda frames, path: encode(without_repeats(frames), path),
    "joined.ts": lambda frames, path: join(frames, path, 0),
    "joined-an-hour-later.ts": lambda frames, path: join(frames, path, 3600),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_clip_reads_the_same_however_it_was_saved(letters, clip, cab_frames, tmp_path, name):
    SAVED_AS[name](cab_frames, tmp_path / name)
    assert (Clip(tmp_path / name).duration is None) == name.startswith("no-duration")
    assert np.abs(next(Clip(tmp_path / name).frames()).pixels - cab_frames[0].pixels.astype(int)).mean() < 5
    clean, saved = letters.predict(clip), letters.predict(tmp_path / name)
    assert saved.text == clean.text == "CAB"
    assert [sign.start for sign in saved.signs] == pytest.approx([sign.start for sign in clean.signs], abs=0.2)


def test_a_title_that_is_not_utf_8_does_no_harm(letters, cab_frames, tmp_path):
    encode(cab_frames, path := tmp_path / "titled.mkv", title="cafe au lait")
    path.write_bytes(path.read_bytes().replace(b"cafe au", b"caf\xe9 au"))
    assert letters.predict(path).text == "CAB"


def sound(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16000))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("shopping list\n" * 200), "not a photo or clip that can be read$"),
        (sound, "sound but no picture"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(letters, tmp_path, make, cause):
    make(tmp_path / "mine.mp4")
    with pytest.raises(slr.SlrError, match=rf"mine\.mp4: .*{cause}"):
        letters.predict(tmp_path / "mine.mp4")


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "+faststart"}), ("b.mp4", None), ("c.mkv", None)])
def test_a_truncated_clip_is_an_error_not_a_shorter_word(letters, cab_frames, tmp_path, name, options):
    path = tmp_path / name
    encode(cab_frames, path, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(slr.SlrError, match=rf"{name}: .*cut short"):
        letters.predict(path)


def test_a_playlist_is_not_followed(letters, clip, tmp_path):
    (tmp_path / "cab.mp4").write_bytes(clip.read_bytes())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile cab.mp4\n")
    with pytest.raises(slr.SlrError, match="not a photo or clip"):
        letters.predict(tmp_path / "list.mp4")


def test_clips_without_text_say_why(letters, cab_frames, tmp_path):
    write_clip(cab_frames[:2], tmp_path / "blink.mp4")
    write_clip([Frame(np.zeros((99, 99, 3), np.uint8), at / 10) for at in range(10)], tmp_path / "dark.mp4")
    assert "too short" in letters.predict(tmp_path / "blink.mp4").message
    assert letters.predict(tmp_path / "dark.mp4").message == "no hand found"


def test_memory_stays_flat_as_clips_grow(letters, cab_frames, tmp_path):
    peaks = []
    for repeats in (2, 6):
        write_clip([Frame(f.pixels, at / 15) for at, f in enumerate(cab_frames * repeats)], tmp_path / "long.mp4")
        tracemalloc.start()
        assert letters.predict(tmp_path / "long.mp4").text == "CAB" * repeats
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 2e6


@given(st.sampled_from([10, 23.976, 25, 29.97, 30, 60, 240]), st.sampled_from([10, 15, 30]))
def test_thinning_keeps_the_lower_of_the_two_rates(source, wanted):
    pacer = Pacer(wanted)
    kept = sum(pacer.is_due(round(at / source, 3)) for at in range(int(source * 10)))
    assert kept == pytest.approx(min(source, wanted) * 10, abs=2)


def test_skipping_frames_of_a_large_clip_leaves_the_others_as_they_are(tmp_path):
    ramp = np.broadcast_to(np.arange(1280)[:, None] * (1, 2, 3), (64, 1280, 3))
    frames = [Frame(((ramp + 3 * at) % 256).astype(np.uint8), at / 30) for at in range(60)]
    write_clip(frames, tmp_path / "large.mp4", {"x264-params": "bframes=3:b-adapt=0:scenecut=0"})
    clip = Clip(tmp_path / "large.mp4")
    every, thinned = {frame.time: frame.pixels for frame in clip.frames()}, list(clip.frames(15))
    assert len(every) == 60 and len(thinned) == 30 and every[0].shape == (48, 960, 3)
    assert all(np.array_equal(frame.pixels, every[frame.time]) for frame in thinned)
    assert np.abs(every[0][0, :50] - ramp[0, :50] * 4 / 3).mean() < 4


@pytest.fixture(scope="module")
def ffmpeg(tmp_path_factory):
    """Saves a rendered HELLO with these options."""
    require(shutil.which("ffmpeg"), "FFmpeg")
    source = tmp_path_factory.mktemp("hello") / "hello.mp4"
    write_clip((Frame(f.pixels[::2, ::2].copy(), f.time) for f in spell("HELLO", POSES, 30)), source)

    def save(path, options):
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", source, *options.split(), path], check=True)
        return path

    save.first_frame = next(Clip(source).frames()).pixels
    return save


CONVERTED = {
    "repeats.ogv": "-c:v libtheora -q:v 7",
    "b-frames.avi": "-c:v libx264 -preset veryfast -bf 3",
    "ycgco.mp4": "-vf zscale=min=170m:m=ycgco:pin=709:tin=709:p=709:t=709 -colorspace ycgco -preset ultrafast",
    "raw.h264": "-preset ultrafast",
    "windows.wmv": "-q:v 3",
    "flash.flv": "-q:v 3",
}


@pytest.mark.parametrize("name", CONVERTED)
def test_clips_from_other_programs_read_right(letters, ffmpeg, tmp_path, name):
    path = ffmpeg(tmp_path / name, CONVERTED[name])
    assert np.abs(next(Clip(path).frames()).pixels - ffmpeg.first_frame.astype(int)).mean() < 3
    assert letters.predict(path).text == "HELLO"
    if name != "raw.h264":  # which does not say where it ends
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        with pytest.raises(slr.SlrError, match="cut short"):
            list(Clip(path).frames())


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_every_display_matrix_is_shown_as_a_player_shows_it(tmp_path, turns, mirrored):
    stored = np.kron(np.arange(6).reshape(2, 3, 1) * 40, np.ones((16, 16, 3))).astype(np.uint8)
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=15, width=48, height=32)
        stream.set_display_rotation(90 * turns, hflip=mirrored)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, format="rgb24")) + stream.encode())
    expected = np.rot90(stored, turns)[:, :: -1 if mirrored else 1]
    assert np.abs(next(Clip(tmp_path / "a.mp4").frames()).pixels - expected.astype(int)).mean() < 4


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".avif"])
def test_an_animated_picture_is_a_clip_with_a_clips_checks(letters, cab_frames, tmp_path, suffix):
    animate(cab_frames, path := tmp_path / f"moving{suffix}")
    assert letters.predict(path).text == "CAB" and not is_photo(path)
    assert max(Clip(path).timestamps()) == pytest.approx(len(cab_frames) * 0.07, abs=0.1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(slr.SlrError, match="cut short"):
        letters.predict(path)


def test_a_folders_files_are_found_by_content_too(photo, clip, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "linked/back").symlink_to(folder)
    for name, source in {"a.ogg": clip, "b": photo, "c.ppm": photo, "linked/d.ts": clip}.items():
        shutil.copy(source, folder / name)
    sound(folder / "song.ogg")
    (folder / "code.ts").write_text("let x = 1")
    (folder / "broken.mp4").touch()  # which must be reported
    assert [path.name for path in media_in(folder)] == ["a.ogg", "b", "broken.mp4", "c.ppm", "d.ts"]


@pytest.mark.parametrize(("place", "cause"), [((0, -1.9), "partly outside"), ((0, 1.35), "along the bottom")])
def test_a_hand_that_is_out_of_place_is_named_as_the_cause(letters, tmp_path, place, cause):
    pixels = draw_hands([hand("B", *place) * (1, 0.55 if place[1] > 0 else 1, 1) + (0, 0.6 * (place[1] > 0), 0)])
    write_clip([Frame(pixels, at / 15) for at in range(15)], tmp_path / "edge.mp4")
    assert cause in letters.predict(tmp_path / "edge.mp4").message


@given(st.lists(st.none() | st.floats(0, 1e4), min_size=1, max_size=20), st.booleans())
def test_time_starts_at_zero_and_never_goes_back(stamps, spliced):
    times = list(map(Clock(0.04, spliced=spliced).tell, stamps))
    assert times[0] == 0 and times == sorted(times)
