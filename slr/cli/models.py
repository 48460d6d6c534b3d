"""List the shipped models, or one model's vocabulary."""

import argparse

from slr.labels import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="a model whose labels to list")


def run(options: argparse.Namespace) -> None:
    from slr.checkpoints import AUTO, AUTO_PARTS, open_checkpoints, shipped_names

    if options.name:
        from slr.recognition.taught import configs_of

        print(
            "\n".join(
                printable(label) for config in configs_of(open_checkpoints(options.name)) for label in config.vocabulary
            )
        )
        return
    for name in [*shipped_names(), AUTO]:
        parts = open_checkpoints(name)
        about = (
            f"{' and '.join(AUTO_PARTS)} in one stream."
            if name == AUTO
            else parts[0].about or parts[0].config.description
        )
        print(f"{name:<14} {sum(len(part.config.vocabulary) for part in parts):>4} signs  {about}")
