"""The app, as a Hugging Face Space starts it. `slr serve` does the same."""

import sys

from slr.cli import main
from slr.tracking.download import download_networks

if __name__ == "__main__":
    download_networks()  # `slr deploy` sends them, but a clone that only got requirements.txt was never built
    sys.exit(main(["serve", *sys.argv[1:]]))
