"""Runs networks on the CPU, without torch."""

from slr.runtime.cores import CORES
from slr.runtime.engine import HAS_FAST_INT8, processor
from slr.runtime.network import Network, open_network

__all__ = ["CORES", "HAS_FAST_INT8", "Network", "open_network", "processor"]
