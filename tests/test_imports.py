import re

from tests.conftest import ROOT

# Each may import only those before it.
LAYERS = """errors cache outputs labels landmarks runtime media tracking checkpoints recognition lettering annotations
    captions rendering workers cards data teaching learning models leaderboard explain export training search hub ui
    benchmark cli"""


def test_imports_point_one_way():
    order = LAYERS.split()
    for path in (ROOT / "slr").rglob("*.py"):
        if (own := path.relative_to(ROOT / "slr").parts[0].removesuffix(".py")).startswith("__"):
            continue
        used = set(re.findall(r"from slr\.(\w+)", path.read_text()))
        assert used <= set(order[: order.index(own) + 1]), path
