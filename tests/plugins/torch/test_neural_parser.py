import json
import math
import pickle
import string

import numpy as np
import pytest
from attrs import evolve

import pcfgc
from pcfgc.treebank import read_trees

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from click.testing import CliRunner  # noqa: E402
from pcfgc_torch.parser.pretrained import fetch  # noqa: E402

from pcfgc.cli import cli  # noqa: E402

TREES = """
( (S (NP-SBJ (DT the) (NN dog))
     (VP (VBD saw) (NP (NP (DT a) (NN saw)) (PP (IN on) (NP (PRP it)))))) )
( (S (NP (PRP it)) (VP (VBD cut) (NP (DT a) (NN dog)) (PP (IN with) (NP (DT a) (NN saw))))) )
( (S (NP (-NONE- *)) (VP (VB run) (-LRB- -LRB-) (ADVP (RB now)))) )
( (NP (NP (NN dog))) )
"""
WINDOW = 34


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny encoder with random weights, and a model that has learned the trees by heart."""
    folder = tmp_path_factory.mktemp("neural")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "dog", "saw", "it", "("]
    pieces += [mark + letter for mark in ("", "##") for letter in string.ascii_lowercase]
    tokenizer = transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)})
    tokenizer.save_pretrained(folder / "encoder")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=2, max_position_embeddings=WINDOW, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder / "encoder")
    (folder / "trees.mrg").write_text(TREES)
    done = induce(folder, folder / "encoder", "--epochs", "8")
    assert done.exit_code == 0 and "epoch 8 of 8" in done.stderr, done.stderr
    return folder


def induce(folder, encoder, *options):
    arguments = ["induce", folder / "trees.mrg", "--model", "neural", "--encoder", encoder]
    arguments += ["-o", folder / "m.pcfgc", *options]
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def parser(folder):
    return pcfgc.Parser(pcfgc.load(folder / "m.pcfgc"))


def words_of(tree):
    return [word for word in tree.leaves() if word != "*"]


def test_it_gives_back_the_trees_that_it_learned(parser):
    gold = read_trees(TREES)[:3]
    results = [parser.parse(words_of(tree)) for tree in gold]
    for trees in ([own.best.tree for own in results], [own.mbr() for own in results]):
        scores = pcfgc.evaluate(gold, trees)
        assert (scores.f1, scores.tagging_accuracy) == (1, 1)
    assert not results[0].exact


def test_text_is_split_as_the_treebank_is(parser):
    assert parser.parse("run (now").best.tree.leaves() == ["run", "(", "now"]


def test_posteriors_and_the_total_are_sums_over_its_trees(parser):
    result = parser.parse("it ran")
    parses, sums = result.k_best(5000), {}
    assert parses[0].tree == result.best.tree == result.mbr() and 1 < len(parses) < 5000
    for parse in parses:
        for node in set(parse.tree.constituents()):
            sums[node] = sums.get(node, 0) + math.exp(parse.logprob - result.inside)
    assert np.logaddexp.reduce([parse.logprob for parse in parses]) == pytest.approx(result.inside)
    assert result.posteriors == pytest.approx(sums, abs=1e-3)


@pytest.mark.parametrize(
    "words", [["the", "dog", "saw", "it"] * 15, ["x" * 90, "\x00", "[SEP]", "猫", "unk"], ["it"]]
)
def test_any_row_of_words_has_a_tree(parser, words):
    assert parser.parse(words).best.tree.leaves() == words


def test_the_encoders_vectors_are_those_of_transformers_in_every_window(folder):
    words = list(string.ascii_lowercase * 3)
    (vectors,) = fetch(str(folder / "encoder"), 8).encoder()([words])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "encoder")
    network = transformers.AutoModel.from_pretrained(folder / "encoder")
    for low, inner in [(0, slice(0, 23)), (16, slice(7, 23)), (48, slice(7, 30))]:
        inputs = tokenizer(" ".join(words[low : low + 30]), return_tensors="pt")
        layers = network(**inputs, output_hidden_states=True).hidden_states
        expected = torch.cat(layers[1:], 2)[0, 1:-1]
        torch.testing.assert_close(vectors[low:][inner], expected[inner], rtol=0, atol=0.1)


def test_the_file_is_all_that_parsing_needs(run, folder, parser):
    (folder / "encoder").rename(folder / "moved")
    try:
        lines = ["the dog saw it", "", "it " * 2001, "a saw"]
        done = run(
            "parse", folder / "m.pcfgc", "--format", "jsonl", "-j", 2, input="\n".join(lines)
        )
        copy = pickle.loads(pickle.dumps(parser))
    finally:
        (folder / "moved").rename(folder / "encoder")
    first, *_, long, last = map(json.loads, done.stdout.splitlines())
    assert "limit of 2,000 words" in long["error"]
    for record, text in [(first, lines[0]), (last, lines[-1])]:
        assert str(copy.parse(text).best.tree) in json.dumps(record)


def changed(grammar, **settings):
    own = grammar.model.settings
    own = own | {"encoder": own["encoder"] | settings}
    return evolve(grammar, model=evolve(grammar.model, settings=own))


@pytest.mark.parametrize(
    "settings",
    [{"model_type": "timm_wrapper"}, {"hidden_size": 1 << 20}, {"num_hidden_layers": 10**9}],
)
def test_a_damaged_model_is_refused(parser, settings):
    with pytest.raises(pcfgc.PcfgcError, match="not sound"):
        pcfgc.Parser(changed(parser.grammar, **settings))


def test_settings_that_name_code_are_ignored(parser):
    keys = ["attn_implementation", "_attn_implementation_internal", "experts_implementation"]
    grammar = changed(parser.grammar, auto_map={"AutoModel": "x.Y"}, **dict.fromkeys(keys, "none"))
    assert pcfgc.Parser(grammar).parse("a dog").best == parser.parse("a dog").best


def test_an_encoder_that_cannot_be_had_gets_one_line(folder, tmp_path):
    config = (folder / "encoder" / "config.json").read_text()
    cases = {"empty": None, "pickled": config, "decoder": '{"model_type": "gpt2"}'}
    for name, text in cases.items():
        (tmp_path / name).mkdir()
        if text:
            (tmp_path / name / "config.json").write_text(text)
            (tmp_path / name / "pytorch_model.bin").write_bytes(b"never opened")
    for name in [*cases, "no/such/folder"]:
        done = induce(folder, tmp_path / name)
        assert (done.exit_code, done.stderr.count("\n")) == (2, 1), done.stderr
        assert f"the encoder {tmp_path / name}: " in done.stderr


def test_torch_still_has_the_private_operators_that_pack_weights():
    import torch
    from pcfgc_torch.parser.processor import pack_weights

    layer, rows = torch.nn.Linear(8, 4), torch.randn(3, 8)
    with torch.no_grad():
        right = layer(rows)
        pack_weights(layer)
        assert torch.allclose(layer(rows), right, atol=1e-6)
    assert ("forward" in vars(layer)) == torch.backends.cpu.get_cpu_capability().startswith("AVX")
