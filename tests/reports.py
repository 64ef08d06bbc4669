"""Issue texts for tests, in the shape that real reports have."""


def missing_header(header="zstd.h", home="/home/me"):
    return f"""I tried to build from source and got this:

FAILED: codec.o
c++ -O2 -I{home}/include -c {home}/widgets/src/codec.cpp -o codec.o
{home}/widgets/src/codec.cpp:12:10: fatal error: {header}: No such file or directory
compilation terminated.
ninja: build stopped: subcommand failed.
"""


def missing_attribute(name="turbo", home="/home/me", script="train.py", line=41):
    return f"""Traceback (most recent call last):
  File "{home}/{script}", line {line}, in <module>
    engine = widgets.start(model)
  File "{home}/venv/lib/python3.10/site-packages/widgets/policy.py", line {line + 300}, in __init__
    layer = shapes.models.{name}.Layer
AttributeError: module 'shapes.models' has no attribute '{name}'
"""


def rejected_field(field):
    return f"""Traceback (most recent call last):
  File "/srv/serve.py", line 9, in <module>
    widgets.start(config)
  File "/usr/lib/python3.9/site-packages/widgets/__init__.py", line 310, in start
    settings = EngineConfig(**config)
  File "pydantic/main.py", line 341, in pydantic.main.BaseModel.__init__
pydantic.error_wrappers.ValidationError: 1 validation error for EngineConfig
{field}
  extra fields not permitted (type=value_error.extra)
"""


UNSUPPORTED_ARCH = """Building the extension stops with

nvcc fatal   : Unsupported gpu architecture 'compute_86'
ninja: build stopped: subcommand failed.
"""
