"""Save the signer's landmarks in photos or clips as .pose files."""

import argparse
from pathlib import Path

from slr.cli.inputs import Advance, Batch, files_of, outputs_for, say, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="gets NAME.pose for each input")


def run(options: argparse.Namespace) -> int:
    from slr.media.files import POSE_SUFFIX, is_pose_file, open_media
    from slr.recognition.results import NO_HAND
    from slr.tracking import track_media

    files = files_of(options.paths)
    files = {source: place for source, place in files.items() if source in options.paths or not is_pose_file(place)}
    outputs, batch = outputs_for(files, options.out, POSE_SUFFIX), Batch(list(files))

    def track(source: str, advance: Advance) -> str:
        landmarks = track_media(open_media(Path(source)), advance)
        write_output(outputs[source], landmarks.save)
        return f"{source}: {outputs[source]}" + f" ({NO_HAND})" * (not landmarks.has_hand)

    for line in batch.each(track):
        say(line)
    return batch.status
