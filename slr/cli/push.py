"""Publish a checkpoint on the Hugging Face Hub, with a model card."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a checkpoint folder, or a shipped name")
    parser.add_argument("repository", metavar="OWNER/NAME")
    parser.add_argument(
        "--public",
        action="store_true",
        help="make it public; without this, a new one is private and an existing one stays as it is",
    )
    parser.add_argument("--update", action="store_true", help="commit to the repository if it exists")


def run(options: argparse.Namespace) -> None:
    from slr.hub.publish import push

    print(push(options.model, options.repository, public=options.public, update=options.update))
