import json
import subprocess
import sys
from pathlib import Path

SAMECAUSE = Path(sys.executable).with_name("samecause")


def config(*arguments, stdin=""):
    return subprocess.run([SAMECAUSE, "config", *arguments], input=stdin, capture_output=True, text=True)


def test_check_names_the_file_line_and_key_and_exits_with_2(tmp_path):
    file = tmp_path / "samecause.yml"
    file.write_text("stale:\n  afer: 3d\n")
    done = config("check", file)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{file}: line 2: stale.afer: unknown key; did you mean 'after'?" in done.stderr


def test_a_missing_file_is_bad_input(tmp_path):
    done = config("import", tmp_path / "none.yml")
    assert done.returncode == 2
    assert "No such file" in done.stderr


def test_what_import_prints_passes_check():
    converted = config("import", "-", stdin="daysUntilStale: 9\nexemptProjects: true\n")
    assert "line 2: exemptProjects: not carried over" in converted.stderr
    checked = config("check", "-", "--json", stdin=converted.stdout)
    assert (converted.returncode, checked.returncode) == (0, 0)
    assert json.loads(checked.stdout)["stale"][0]["after"] == "9d"
