from app.cli import COMMANDS
from tests.processes import environment, run


def test_help_names_every_command(tmp_path):
    done = run(environment(tmp_path), "--help")
    assert done.returncode == 0 and set(COMMANDS) <= set(done.stdout.split())


def test_a_result_that_the_locale_cannot_spell_is_still_printed(tmp_path):
    done = run(environment(tmp_path, PYTHONIOENCODING="ascii"), "analyze", "-", input="KeyError: 'caché'")
    assert done.returncode == 0 and "cach" in done.stdout, done.stderr
