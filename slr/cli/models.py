"""List the shipped models, or one model's vocabulary."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="a model whose labels to list")


def run(options: argparse.Namespace) -> None:
    from slr.checkpoints import AUTO, open_checkpoints, shipped_names

    if options.name:
        print("\n".join(label for part in open_checkpoints(options.name) for label in part.config.vocabulary))
        return
    for name in [*shipped_names(), AUTO]:
        configs = [part.config for part in open_checkpoints(name)]
        about = f"{' and '.join(c.name for c in configs)} in one stream." if name == AUTO else configs[0].description
        print(f"{name:<10} {sum(len(config.vocabulary) for config in configs):>3} signs  {about}")
