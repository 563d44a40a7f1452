import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

import pcfgc
from pcfgc.cli.commands import repl
from pcfgc.cli.prompt import WordsAndCommands, typed_lines

PARSER = pcfgc.Parser(pcfgc.load("telescope"))
SENTENCE = "I saw the man with the telescope"


def session(run, *lines, options=()):
    done = run("repl", "telescope", *options, input="\n".join(lines))
    assert done.exit_code == 0
    return done


def test_commands_change_what_is_shown(run):
    parts = session(
        run, SENTENCE, ":k 2", ":chart", ":trace on", ":count", SENTENCE, ":chart off", "I saw I"
    ).stdout.split(SENTENCE + "\n", 2)
    assert "#2" not in parts[1] and "[0,7]" not in parts[1]
    assert "#2" in parts[2] and "2 trees" in parts[2] and "Completer" in parts[2]
    assert parts[2].count("│ [0,1]") == 1


def test_backend_options_stay_with_their_backend(run):
    options = ["--backend", "pruned-cyk", "--beam", "5"]
    done = session(run, ":backend earley", ":backend erley", ":backend", "I saw I", options=options)
    assert done.stderr.count("the backend is earley") == 2
    assert done.stderr.count("error") == 1 and "#1" in done.stdout


@pytest.mark.parametrize("line", [":k 0", ":k two", ":chart maybe", ":chrat"])
def test_a_bad_command_does_not_end_the_session(run, line):
    done = session(run, line, "I saw I", ":quit", SENTENCE)
    assert "error: " in done.stderr and done.stdout.count("#1") == 1


def test_a_sentence_without_a_parse_is_mended(run):
    assert "repaired: I saw the dog" in session(run, "I saw the dgo").stdout


def test_reloading(run, tmp_path, monkeypatch):
    main, words = tmp_path / "main.pcfg", tmp_path / "words.pcfg"
    main.write_text('%import "words.pcfg"\n%start S\nS -> N')
    words.write_text('N -> "cat"')

    def lines(encoding):
        yield "cat"
        words.write_text('N -> "cat" | "mouse"')
        yield "mouse"
        main.write_text('%import "more.pcfg"\n%start S\nS -> N')
        yield "mouse"
        yield "cat"
        (tmp_path / "more.pcfg").write_text('N -> "dog"')
        yield "dog"

    monkeypatch.setattr(repl, "_piped_lines", lines)
    done = run("repl", main)
    assert done.stdout.count("#1") == 5
    assert done.stderr.count("reloaded") == 2
    assert done.stderr.count("still using") == 2
    assert done.stderr.count("error[") == 1


@pytest.mark.parametrize(
    ("typed", "offers"),
    [("I saw t", ["telescope", "the"]), (":c", [":chart", ":count"]), (":backend e", ["earley"])],
)
def test_completion(typed, offers):
    completer = WordsAndCommands(lambda: PARSER, repl.COMMANDS)
    found = completer.get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in found] == offers


def test_history_is_kept(tmp_path):
    history = tmp_path / "new" / "history"
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text("I saw I\rdropped\x03:k 2\r\x04")
        assert list(typed_lines(lambda: PARSER, repl.COMMANDS, history)) == ["I saw I", ":k 2"]
    assert "I saw I" in history.read_text()
