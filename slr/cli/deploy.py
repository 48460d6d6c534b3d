"""Create or update a Hugging Face Space that runs the app."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", metavar="OWNER/NAME")
    parser.add_argument(
        "--public",
        action="store_true",
        help="make it public; without this, a new one is private and an existing one stays as it is",
    )
    parser.add_argument("--model", action="append", default=[], help="also carry and offer this model; may be repeated")
    parser.add_argument("--only", action="store_true", help="offer those models and no others")
    parser.add_argument("--dry-run", action="store_true", help="list the files, and contact nobody")


def run(options: argparse.Namespace) -> None:
    from slr.hub.space import deploy, space_files

    if not options.dry_run:
        print(deploy(options.repository, options.model, only=options.only, public=options.public))
        return
    files = space_files(options.model, only=options.only)
    sizes = {name: len(file) if isinstance(file, bytes) else file.stat().st_size for name, file in files.items()}
    for name, size in sizes.items():
        print(f"{size:>11,}  {name}")
    print(f"{len(sizes)} files, {sum(sizes.values()) / 1e6:.1f} MB, would go to the Space {options.repository}.")
