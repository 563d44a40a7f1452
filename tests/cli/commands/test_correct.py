import json
import math

import pytest


def test_the_status_says_whether_anything_needed_mending(run):
    assert run("correct", "telescope", "I saw I").exit_code == 0
    done = run("correct", "telescope", "I saw I", "I saw teh dog")
    assert done.exit_code == 1
    assert (
        'I saw teh dog\n      ^^^\nreplace "teh" with "the"\nrepaired: I saw the dog' in done.stdout
    )


@pytest.mark.parametrize("options", [(), ("--backend", "earley"), ("--jobs", 2)])
def test_each_line_has_a_record(run, options):
    text = "I sw I\n\n" + "x " * 5000 + "\nI saw I\n"
    done = run("correct", "telescope", "--format", "jsonl", *options, input=text)
    mended, empty, refused, fine = map(json.loads, done.stdout.splitlines())
    assert mended == {
        "text": "I sw I",
        "tokens": ["I", "sw", "I"],
        "distance": 1,
        "edits": [
            {"kind": "replace", "position": 1, "old": "sw", "new": "saw", "start": 2, "end": 4}
        ],
        "repaired": "I saw I",
        "repaired_tokens": ["I", "saw", "I"],
        "tree": "(S (NP I) (VP (V saw) (NP I)))",
        "logprob": pytest.approx(math.log(0.3 * 0.7 * 0.8 * 0.3)),
        "error": None,
    }
    assert [record["distance"] for record in (empty, refused, fine)] == [3, None, 0]
    assert "past the limit" in refused["error"]


def test_parse_gives_pieces_on_request(run):
    done = run("parse", "telescope", "--partial", "--format", "brackets", "the dog barked")
    assert (done.stdout, done.exit_code) == ("(PARTIAL (NP (Det the) (N dog)) barked)\n", 1)


def test_mended_has_a_line_for_each_line(run):
    done = run("correct", "telescope", "--format", "mended", input="I sw I\n" + "x " * 5000)
    assert done.stdout == "I saw I\n" + "x " * 5000 + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_prose_is_reported_by_line_and_column(run, tmp_path, encoding):
    path, out = tmp_path / "essay.txt", tmp_path / "mended.txt"
    path.write_bytes("I saw I\r\n\r\nI saw\r\n  teh dog\r\n".encode(encoding))
    done = run("correct", "telescope", "--prose", "-i", path)
    assert (done.stdout, done.exit_code) == (f'{path}:4:3: replace "teh" with "the"\n', 1)
    run("correct", "telescope", "--prose", "-i", path, "--format", "mended", "-o", out)
    assert out.read_text() == "I saw I\n\nI saw\n  the dog\n"
    assert run("correct", "telescope", "--prose", "-i", out).exit_code == 0
    assert run("correct", "telescope", "--prose", "-i", path, "-o", path).exit_code == 2
