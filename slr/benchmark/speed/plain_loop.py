"""The baseline for files: a clip or a folder of photos read as most sign demos do, without even a classifier.

It is run by its path and imports nothing of slr, whose start would count against it.
"""

import itertools
import sys
from pathlib import Path

import cv2
from mediapipe import Image, ImageFormat
from mediapipe.tasks.python import BaseOptions, vision


def main(task: str, source: Path) -> None:
    mode = vision.RunningMode.IMAGE if source.is_dir() else vision.RunningMode.VIDEO
    with vision.HandLandmarker.create_from_options(vision.HandLandmarkerOptions(BaseOptions(task), mode, 2)) as hands:
        if source.is_dir():
            for photo in sorted(source.iterdir()):
                hands.detect(Image(ImageFormat.SRGB, cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)))
            return
        clip, milliseconds = cv2.VideoCapture(str(source)), itertools.count(step=33)
        while (frame := clip.read())[0]:
            picture = Image(ImageFormat.SRGB, cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB))
            hands.detect_for_video(picture, next(milliseconds))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
