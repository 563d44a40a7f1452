"""The server in a real editor, set up as the manual says."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "how-to" / "editors.md"


def test_neovim_mends_renames_formats_and_colours(tmp_path):
    pytest.importorskip("pygls")
    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": os.environ | folders | {"PATH": path}, "timeout": 300}
    probe = ["nvim", "--clean", "--headless", "+if has('nvim-0.11') | q | else | cq | endif"]
    if not shutil.which("nvim") or subprocess.run(probe, **options).returncode:
        pytest.skip("needs Neovim 0.11 or later")

    (settings,) = re.findall(r"```lua\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "init.lua").write_text(settings)
    (tmp_path / "words.pcfg").write_text('Noun -> "dogs"\n')
    (main := tmp_path / "g.pcfg").write_bytes(
        '%import words.pcfg\nS->"😀e\u0301"  Nuon|Noun\n'.encode()
    )
    command = ["nvim", "--headless", "-u", "init.lua", "-l", Path(__file__).with_name("neovim.lua")]
    done = subprocess.run(command, capture_output=True, text=True, **options)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"underlined": "Nuon", "colour": "keyword"}
    assert main.read_bytes().decode() == '%import words.pcfg\nS -> "😀e\u0301" Thing | Thing\n'
    assert (tmp_path / "words.pcfg").read_text() == 'Thing -> "dogs"\n'
