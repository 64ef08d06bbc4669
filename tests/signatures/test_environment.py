import pytest
from hypothesis import given
from hypothesis import strategies as st

from signatures import analyze, package_name
from signatures.environment import MAX_PACKAGES, read_environment

DS_REPORT = """DeepSpeed general environment info:
torch install path ............... ['/opt/env/lib/python3.11/site-packages/torch']
torch version .................... 2.3.1+cu121
deepspeed info ................... 0.14.4, unknown, unknown
torch cuda version ............... 12.1
torch hip version ................ None
nvcc version ..................... 12.4
deepspeed wheel compiled w. ...... torch 2.2, cuda 11.8
shared memory (/dev/shm) size .... 62.50 GB
"""
COLLECT_ENV = """PyTorch version: 2.4.0+rocm6.1
CUDA used to build PyTorch: N/A
ROCM used to build PyTorch: 6.1.40091
OS: Ubuntu 22.04.4 LTS (x86_64)
GCC version: (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0
CMake version                : version 3.26.4
Python version: 3.10.14 (main, May  6 2024, 19:42:50) [GCC 11.2.0] (64-bit runtime)
CPU max MHz: 3500.0000
[pip3] numpy==1.26.4
[pip3] Flash_Attn==2.6.3.post1
vLLM Version: 0.6.1.dev238+ge2c6e0a82
"""
FORMATS = [
    (DS_REPORT, {"python": "3.11", "torch": "2.3.1+cu121", "deepspeed": "0.14.4", "cuda": "12.4"}),
    (
        COLLECT_ENV,
        {
            "torch": "2.4.0+rocm6.1",
            "rocm": "6.1.40091",
            "os": "Ubuntu 22.04.4",
            "gcc": "11.4.0",
            "cmake": "3.26.4",
            "python": "3.10.14",
            "numpy": "1.26.4",
            "flash-attn": "2.6.3.post1",
            "vllm": "0.6.1.dev238+ge2c6e0a82",
        },
    ),
    (
        "Package   Version\n--------- -------\nanyio     4.4.0\nnumpy     2.0\n",
        {"anyio": "4.4.0", "numpy": "2.0"},
    ),
    ("anyio==4.4.0\npackaging==24.1\n", {"anyio": "4.4.0", "packaging": "24.1"}),
    (
        "python   3.9.18   h955ad1f_0\nregex   2023.10.3   pypi_0   pypi\nanyio  4.4.0  py39_0  conda-forge\n",
        {"python": "3.9.18", "regex": "2023.10.3", "anyio": "4.4.0"},
    ),
    ("Name: anyio\nVersion: 4.4.0\n", {"anyio": "4.4.0"}),
    (
        "### Platform\n\nmacOS 14 arm64\n\n### Version\n\nwidget 0.5.1 (f399a52 2024-11-08)\n\n"
        "### Python version\n\nPython 3.12.7\n",
        {"os": "macOS 14", "widget": "0.5.1", "python": "3.12.7"},
    ),
    (
        "- `transformers` version: 4.44.2\n- PyTorch version (GPU?): 2.4.0 (True)\n- **Widget version**: v1.2\n",
        {"transformers": "4.44.2", "torch": "2.4.0", "widget": "1.2"},
    ),
]


@pytest.mark.parametrize(("text", "versions"), FORMATS)
def test_dumps_lists_and_forms(text, versions):
    assert read_environment(text) == versions
    assert analyze(text).environment == versions


@pytest.mark.parametrize(("text", "versions"), FORMATS)
def test_the_same_flattened_to_one_line(text, versions):
    assert read_environment(" ".join(text.split())) == versions


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        (
            "I use PyTorch 2.1 with CUDA 11.8 and python3.10 on Windows 11.",
            {"torch": "2.1", "cuda": "11.8", "python": "3.10", "os": "Windows 11"},
        ),
        ("### Version\n\n4.5.1\n\n### Steps", {"version": "4.5.1"}),
        ("#### What version of widget are you using?\n\n13.0.0", {"widget": "13.0.0"}),
        ("### Widget Version\n\n```text\n2.1\n```", {"widget": "2.1"}),
        ("| torch | 2.2.0 |\n| cuda | 12.1 |", {"torch": "2.2.0", "cuda": "12.1"}),
        ("rustc 1.80.0-nightly (ada5e2c7b 2024-05-31)", {"rustc": "1.80.0-nightly"}),
        ("It breaks on Node 18, with react@18.2.0.", {"node": "18", "react": "18.2.0"}),
        (r'File "C:\Programs\Python310\lib\os.py"', {"python": "3.10"}),
        ("Cuda compilation tools, release 11.5, V11.5.119", {"cuda": "11.5"}),
        ("torch版本：2.1.0，python 3.9", {"torch": "2.1.0", "python": "3.9"}),
    ],
)
def test_prose_and_paths(text, versions):
    assert read_environment(text) == versions


def test_what_is_stated_outranks_prose_and_prose_a_path():
    path = 'File "/usr/lib/python3.8/os.py"\n'
    assert read_environment(path + "I run python 3.9 here")["python"] == "3.9"
    assert read_environment(path + "I run python 3.9 here\nPython version: 3.10.2")["python"] == "3.10.2"


def test_the_toolkit_outranks_torchs_cuda_and_that_the_drivers():
    driver = "| NVIDIA-SMI 535.104.05   Driver Version: 535.104.05   CUDA Version: 12.2 |\n"
    assert read_environment(driver + "torch cuda version ..... 11.8")["cuda"] == "11.8"
    assert read_environment(driver + DS_REPORT)["cuda"] == "12.4"


@pytest.mark.parametrize(
    "text",
    [
        "loss: 0.53\nelapsed 12.5",
        "host: 192.168.1.20",
        "It needs torch>=2.1 and requires python 3.10.",
        "This worked with vllm 0.5.4.",
        "The latest version 1.2.3 is nice.",
        "We train on 1 node 8 gpus, and cuda 0 is idle.",
        "torch 1.5 GB",
        "Because widget==1.0 depends on it",
    ],
)
def test_other_numbers_are_not_versions(text):
    assert read_environment(text) == {}


def test_an_endless_list_is_cut_but_keeps_what_matters():
    versions = read_environment("".join(f"package-{n}x==1.0\n" for n in range(1000)) + "torch==2.1.0")
    assert len(versions) == MAX_PACKAGES + 1
    assert versions["torch"] == "2.1.0"


@given(st.lists(st.sampled_from([*" \n:.=(`|v\0\ud800", "version", "torch", "OS", "node", "1.2", "18", "İ"])))
def test_any_text_gives_plain_names_and_versions(pieces):
    for name, version in read_environment("".join(pieces)).items():
        assert name == name.lower()
        assert name.isascii() and version.isascii() and version.isprintable()


@pytest.mark.parametrize("name", ["PyTorch", "flash_attn", "Node.js", "transformers"])
def test_any_spelling_of_a_package_finds_its_version(name):
    assert analyze(f"{name} version: 2.5.1").environment[package_name(name)] == "2.5.1"
