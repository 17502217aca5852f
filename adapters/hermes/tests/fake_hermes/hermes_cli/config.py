import json

from hermes_constants import get_hermes_home


def load_config_readonly():
    return json.loads((get_hermes_home() / "config.yaml").read_text())


def cfg_get(config, section, name):
    return config[section].get(name)
