import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pcfgc.cli import cli


@pytest.fixture
def run():
    """Run a command in this process: `run("parse", "telescope", input="...")`."""

    def invoke(*arguments, input=None):
        return CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)

    return invoke


@pytest.fixture
def spawn():
    """Run a command in a new process."""

    def invoke(*arguments, **options):
        command = [sys.executable, "-m", "pcfgc", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return invoke


@pytest.fixture(scope="session")
def data():
    """The public grammars and treebanks, which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder
