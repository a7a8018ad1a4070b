import subprocess

import pytest


def offered(cli, *typed):
    script = cli.text("completion", "bash", status=0).stdout
    script += 'COMP_WORDS=(elsewise "$@") COMP_CWORD=$#; _elsewise; echo "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-c", script, "bash", *typed], text=True).split()


def test_bash_completes_commands_and_their_own_options(cli):
    assert offered(cli, "mc") == ["mcp"]
    assert offered(cli, "mcp", "--h") == ["--header", "--help"]
    assert offered(cli, "completion", "--h") == ["--help"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_each_option_with_its_help(cli, shell):
    assert "A streamable HTTP server" in cli.text("completion", shell, status=0).stdout


def test_an_unknown_shell_is_refused(cli):
    assert "bash, zsh or fish" in cli.text("completion", "csh", status=2).stderr
