"""Save the signer's landmarks in photos or clips as .pose files."""

import argparse
from pathlib import Path

import slr
from slr.cli.batch import Advance, each_file
from slr.cli.inputs import add_cluster_argument, files_of, outputs_for, say, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="gets NAME.pose for each input")
    add_cluster_argument(parser)


def run(options: argparse.Namespace) -> int:
    from slr.media.files import POSE_SUFFIX, is_pose_file
    from slr.recognition.results import NO_HAND

    files = files_of(options.paths)
    files = {source: place for source, place in files.items() if source in options.paths or not is_pose_file(place)}
    outputs = outputs_for(files, options.out, POSE_SUFFIX)

    def report(source: str, landmarks: slr.Landmarks) -> None:
        write_output(outputs[source], landmarks.save)
        say(f"{source}: {outputs[source]}" + f" ({NO_HAND})" * (not landmarks.has_hand))

    return each_file(list(files), _track, report, cluster=options.ray)


def _track(source: str, advance: Advance) -> slr.Landmarks:
    from slr.media.files import open_media
    from slr.tracking import track_media

    return track_media(open_media(Path(source)), advance)
