import os

import pytest

UNTIDY, TIDY = (
    'S->"café"|Noun # déjà vu\nNoun->"thé"\n',
    'S    -> "café" | Noun  # déjà vu\nNoun -> "thé"\n',
)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "g.pcfg").write_text(UNTIDY, encoding="utf-8")
    return path


def test_check_changes_nothing_and_a_tidy_file_is_not_written(run, file):
    done = run("fmt", "--check", file)
    assert (done.exit_code, done.output) == (1, f"would reformat {file}\n")
    assert file.read_text(encoding="utf-8") == UNTIDY
    assert run("fmt", file).exit_code == 0
    assert file.read_text(encoding="utf-8") == TIDY
    before = file.stat()
    assert [run("fmt", *flag, file).output for flag in ([], ["--check"])] == ["", ""]
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("codec", "mark"),
    [("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
def test_it_keeps_the_encoding_and_the_line_ends(run, file, codec, mark, ending):
    file.write_bytes((mark + UNTIDY.replace("\n", ending)).encode(codec))
    assert run("fmt", file).exit_code == 0
    assert file.read_bytes() == (mark + TIDY.replace("\n", ending)).encode(codec)


def test_a_file_with_a_syntax_error_is_left_alone_and_stops_no_other(run, file, tmp_path):
    (broken := tmp_path / "broken.pcfg").write_text('S->"a"\nA->"b\n')
    done = run("fmt", broken, tmp_path / "missing.pcfg", file)
    assert done.exit_code == 2
    assert "broken.pcfg:2:4: error[unclosed-quote]" in done.stderr
    assert broken.read_text() == 'S->"a"\nA->"b\n'
    assert file.read_text(encoding="utf-8") == TIDY


@pytest.mark.parametrize(
    "text", ["0.5 S --> NP VP\n", "S -> NP VP # 1\nNP -> cat # 1\nVP -> a+b # 1\n", '{"S": ["a"]}']
)
def test_other_formats_are_left_alone(run, file, text):
    file.write_text(text)
    done = run("fmt", file)
    assert (done.exit_code, file.read_text()) == (2, text)
    assert "only the DSL" in done.stderr


def test_a_link_stays_a_link_and_the_mode_is_kept(run, file, tmp_path):
    file.chmod(0o640)
    (link := tmp_path / "link.pcfg").symlink_to(file)
    run("fmt", link, file)
    assert link.is_symlink()
    assert (file.read_text(encoding="utf-8"), file.stat().st_mode & 0o777) == (TIDY, 0o640)


def test_a_failed_write_leaves_the_file_whole(run, file, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in run("fmt", file).stderr
    assert [path.read_text(encoding="utf-8") for path in file.parent.iterdir()] == [UNTIDY]


def test_standard_input(run):
    assert run("fmt", "-", input=UNTIDY).output == TIDY
    assert [run("fmt", "--check", "-", input=text).exit_code for text in (UNTIDY, TIDY)] == [1, 0]


def test_a_bundled_grammar_is_no_file(run):
    assert "cannot read telescope" in run("fmt", "telescope").stderr
