import json

ANSWERS = {
    "broken.pcfg": 'S -> ("a" S',
    "long.pcfg": 'S -> A S B | A B\nA -> "a"\nB -> "b"',
    "right.pcfg": 'S -> A X | A B\nX -> S B\nA -> "a"\nB -> "b"',
    "wrong.pcfg": 'S -> A S | A B\nA -> "a"\nB -> "b"',
}


def test_a_folder_is_graded_though_one_file_is_broken(run, tmp_path):
    (key := tmp_path / "key.pcfg").write_text('S -> "a" S "b" | "a" "b"')
    (folder := tmp_path / "answers").mkdir()
    for name, text in ANSWERS.items():
        (folder / name).write_text(text)
    done = run("compare", key, folder, "--require", "cnf", "--format", "jsonl")
    broken, long, right, wrong = map(json.loads, done.stdout.splitlines())
    assert (done.exit_code, bool(broken["error"])) == (2, True)
    assert (long["tokens"], long["unmet"]) == (None, ["cnf"])
    assert (right["tokens"], right["searched"], right["unmet"]) == (None, 30, [])
    assert (wrong["tokens"], wrong["searched"], wrong["accepted"]) == ([*"aab"], 2, [False, True])
    statuses = [
        run("compare", key, folder / name, "--require", "cnf").exit_code for name in ANSWERS
    ]
    assert statuses == [2, 1, 0, 1]
