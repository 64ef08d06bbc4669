"""The values that pass between layers: frozen dataclasses, enums and errors. Nothing here does I/O."""
