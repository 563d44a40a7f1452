import os
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_takes_no_generic_name_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(tmp_path / "site")
    tops = {name.split("/")[0] for name in names if ".dist-info" not in name}
    assert tops == {
        "pcfgc",
        "pcfgc_cyk",
        "pcfgc_earley",
        "pcfgc_english",
        "pcfgc_torch",
        "pcfgc_lsp",
        "pcfgc_models",
    }
    assert {"pcfgc/py.typed", "pcfgc/dsl/pcfg.lark", "pcfgc/render/page.js"} <= set(names)

    code = (
        "import pcfgc; grammar = pcfgc.load('english');"
        "print(grammar.written.files[0].name, bool(pcfgc.Parser(grammar).parse('Dogs bark.').best))"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout == f"{tmp_path}/site/pcfgc/grammars/english/english.pcfg True\n", done.stderr
