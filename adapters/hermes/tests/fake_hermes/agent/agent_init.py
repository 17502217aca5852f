import copy
from types import SimpleNamespace

from agent.context_compressor import ContextCompressor
from hermes_cli.plugins import get_plugin_manager


def init_engine(agent):
    template = get_plugin_manager().engine
    return copy.deepcopy(template) if template else ContextCompressor()


def _parse_compression_config(agent, config):
    return SimpleNamespace(**config["compression"])
