"""The app, as a Hugging Face Space starts it. `slr serve` does the same."""

import sys

from slr.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
