import json


def test_the_status_and_the_record(run, tmp_path):
    (path := tmp_path / "g.pcfg").write_text('E -> "n"\n   | E "+" E')
    done = run("ambiguity", path, "--format", "jsonl")
    record = json.loads(done.stdout)
    assert (done.exit_code, record["tokens"], record["searched"]) == (1, [*"n+n+n"], 4)
    assert [rule["line"] for rule in record["rules"]] == [2, 2]
    done = run("ambiguity", path, "--format", "jsonl", "--max-length", 4)
    record = json.loads(done.stdout)
    assert (done.exit_code, record["tokens"], record["searched"]) == (0, None, 4)


def test_a_length_past_the_limit_is_refused(run):
    done = run("ambiguity", "telescope", "--max-length", 201)
    assert (done.exit_code, "limit of 200" in done.stderr) == (2, True)
