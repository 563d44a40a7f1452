"""What the torch plugin does where its libraries are absent, or not yet needed."""

import subprocess
import sys

import pytest


def test_no_command_imports_torch_unless_it_runs_a_network():
    code = (
        "import sys; from pcfgc.cli import cli\n"
        "for line in '--help', 'discover --help', 'induce --help', 'plugins':\n"
        "    cli(line.split(), standalone_mode=False)\n"
        "sys.exit('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0 and "--encoder" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("line", "extra"),
    [("discover -i in", "torch"), ("induce in --model neural -o m.pcfgc", "neural")],
)
def test_a_missing_extra_gets_one_line(run, monkeypatch, tmp_path, line, extra):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "in").write_text("(S (N dogs) (V bark))")
    done = run(*line.split())
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.endswith(f" needs torch: pip install 'pcfgc[{extra}]'\n")
