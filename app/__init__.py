"""The Samecause server. This package is internal: the public Python API is `signatures`."""
