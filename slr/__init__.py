"""Sign-language recognition that works on a stranger's webcam.

>>> slr.load("letters").predict("clip.mp4").text
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from slr.errors import SlrError

# These libraries report usage unless told otherwise.
os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from slr.landmarks import Landmarks
    from slr.recognition.recognizer import Recognizer, load
    from slr.recognition.results import Prediction, Sign, Update, Word
    from slr.recognition.stream import Stream
    from slr.teaching import teach

__all__ = ["Landmarks", "Prediction", "Recognizer", "Sign", "SlrError", "Stream", "Update", "Word", "load", "teach"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `slr --help` does not wait for the runtime.
    if name in __all__:
        modules = {"Landmarks": "slr.landmarks", "Word": "slr.recognition.results", "teach": "slr.teaching"}
        return getattr(import_module(modules.get(name, "slr.recognition.recognizer")), name)
    raise AttributeError(f"module 'slr' has no attribute {name!r}")
