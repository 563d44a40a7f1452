import pytest
from attrs import evolve, frozen

import pcfgc
from pcfgc.pipeline import resolve_passes
from pcfgc.plugin import CHILD, Pass, Rewrite

HEAD = "from pcfgc.plugin import *\n"
GOOD = (
    HEAD
    + "class Idle(Pass):\n    def apply(self, g): return g\n"
    + "@hookimpl\ndef pcfgc_passes(): return [Idle]\n"
)


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("import no_such_module", "no_such_module"),
        ("raise SystemExit(3)", "failed to load"),
        (GOOD.replace("Idle", "Trim"), "'trim', taken by pcfgc"),
        (GOOD.replace("pcfgc_passes", "pcfgc_pases"), "pcfgc_pases"),
        (GOOD.replace("@hookimpl\n", ""), "offers nothing"),
        (GOOD.replace("[Idle]", "[len]"), "not a Pass"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work(tmp_path, code, problem):
    (tmp_path / "bad.py").write_text(code)
    (tmp_path / "good.py").write_text(GOOD)
    plugins = pcfgc.Plugins([tmp_path / "bad.py", tmp_path / "good.py"])
    (reported,) = plugins.problems
    assert "bad.py" in reported
    assert problem in reported
    assert pcfgc.Parser(pcfgc.load("cycles"), passes="idle,trim", plugins=plugins).parse("yes").best


def test_a_local_backend_gets_its_options_from_the_command_line(tmp_path, run):
    (tmp_path / "loud.py").write_text(
        HEAD + "import attrs, pcfgc_cyk\n"
        "@attrs.frozen\nclass Loud(pcfgc_cyk.Cyk):\n    volume_level: int = 1\n"
        "    def prepare(self, g): raise PcfgcError(f'volume {self.volume_level + 1}')\n"
        "@hookimpl\ndef pcfgc_backends(): return [Loud]\n"
    )
    done = run(
        "parse",
        "cycles",
        "yes",
        "--volume-level",
        10,
        "--backend",
        "loud",
        "--plugin",
        tmp_path / "loud.py",
    )
    assert "volume 11" in done.output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"passes": "trim,binarise"}, "did you mean binarize"),
        ({"passes": "binarize(direction=up)"}, "must be left or right"),
        ({"passes": "binarize(left)"}, "expected option=value"),
        ({"passes": "binarize(direction=left"}, "cannot read"),
        ({"backend": "early"}, "did you mean earley"),
        ({"backend": "cyk", "beam": 3}, "cyk has no option beam"),
        ({"backend": "pruned-cyk", "beam": "wide"}, "must be a whole number"),
        ({"backend": "pruned-cyk(beam=0)"}, "must be > 0"),
    ],
)
def test_wrong_names_and_options(options, message):
    with pytest.raises(pcfgc.PcfgcError, match=message):
        pcfgc.Parser(pcfgc.load("cycles"), **options)


def test_a_pipeline_prints_back_as_it_was_written():
    text = "trim,binarize(direction=right),unit-cycles"
    assert ",".join(map(str, resolve_passes(text))) == text


def rewritten(change):
    def apply(grammar):
        new = Rewrite(grammar)
        change(new, new.take(grammar.rules[:1])[0])
        return new.finish()

    return apply


@pytest.mark.parametrize(
    "apply",
    [
        lambda grammar: None,
        lambda grammar: 1 / 0,
        lambda grammar: pcfgc.load("telescope"),
        lambda grammar: evolve(grammar, lhs=grammar.lhs[1:]),
        rewritten(lambda new, rule: new.add(rule.lhs, [999], rule)),
        rewritten(lambda new, rule: new.add(rule.lhs, rule.rhs, CHILD, rule)),
        rewritten(lambda new, rule: new.add(rule.lhs, rule.rhs, rule, factor=float("nan"))),
        rewritten(lambda new, rule: new.add(rule.lhs, rule.rhs, rule, rule)),
        rewritten(lambda new, rule: new.add(rule.lhs, rule.rhs)),
        rewritten(lambda new, rule: new.add(rule.lhs, rule.rhs, CHILD, rule, CHILD)),
    ],
)
def test_a_pass_that_returns_a_malformed_grammar_is_the_culprit(apply):
    @frozen
    class Culprit(Pass):
        def apply(self, grammar):
            return apply(grammar)

    with pytest.raises(pcfgc.PluginError, match="the pass culprit"):
        pcfgc.compile(pcfgc.load("cycles"), ["trim", Culprit, "epsilon"])


def test_a_broken_promise_is_caught():
    class Boast(Pass):
        ensures = ("unit_free",)

        def apply(self, grammar):
            return grammar

    with pytest.raises(pcfgc.PluginError, match=r"boast .* not unit_free"):
        pcfgc.compile(pcfgc.load("cycles"), Boast)
