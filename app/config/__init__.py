"""A repository's `.github/samecause.yml`.

`parse_config` turns the file into a frozen `Config`, or raises `ConfigError` with the line, the key and the
remedy of every problem. `Config()` holds the defaults. The same model gives the JSON Schema and the
reference page, so the three cannot disagree. Nothing here touches the network or the database.
"""

from app.config.errors import ConfigError
from app.config.model import Config
from app.config.parsing import parse_config

__all__ = ["Config", "ConfigError", "parse_config"]
