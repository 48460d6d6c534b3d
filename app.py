"""The app, as a Hugging Face Space starts it. `slr serve` does the same."""

import json
import sys
from pathlib import Path

from slr.cli import main
from slr.tracking.download import download_networks

if __name__ == "__main__":
    download_networks()  # `slr deploy` sends them, but a clone that only got requirements.txt was never built
    carried = Path("weights/carried/serve.json")  # from `slr deploy --model`
    sys.exit(main(["serve", *(json.loads(carried.read_bytes()) if carried.exists() else ()), *sys.argv[1:]]))
