from slr import Prediction, Sign
from slr.annotations import to_srt
from slr.ui.tabs.timeline import summary


def test_each_cue_shows_the_text_so_far_and_ends_before_the_next():
    signs = Sign("H", 0.2, 0.6, 0.9), Sign("I", 1, 1.5, 0.9), Sign("book", 3661.5, 3662, 0.9)
    assert to_srt(Prediction("a.mp4", "HI book", signs)) == (
        "1\n00:00:00,200 --> 00:00:01,000\nH\n\n"
        "2\n00:00:01,000 --> 00:00:03,000\nHI\n\n"
        "3\n01:01:01,500 --> 01:01:03,500\nHI book\n\n"
    )


def test_labels_and_file_names_stay_text():
    label = "<b>{\\an8}\n\n1 --> 2"
    prediction = Prediction("<img src=x>.mp4", label, (Sign(label, 0, 1, 0.5, {'"><u>': 0.4}),))
    _, _, text = to_srt(prediction).strip().split("\n")
    assert not set("<>{}\\") & set(text)
    assert not any(tag in summary(prediction, 2) for tag in ("<b>", "<img", "<u>"))
