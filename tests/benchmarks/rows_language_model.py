"""Surprisal, next-token distributions and sampling. No side's time includes its set-up."""

import functools
import math
from collections import deque

import numpy as np

import pcfgc
from pcfgc.lm import LanguageModel, Sampler
from tests.benchmarks.harness import DATA, Job, row

ATIS, WSJ = DATA / "atis" / "atis.cfg", DATA / "wsj" / "markov2.pcfg"


def _sentences(grammar_file, count):
    return (grammar_file.parent / "sentences.txt").read_text("latin-1").splitlines()[:count]


def _known(model, lines):
    """genlm-grammar raises on a word that it does not know, or after an impossible prefix."""
    return [line.split() for line in lines if model.score(line).error is None]


def _genlm_grammar(grammar):
    from genlm.grammar import CFG, Float

    names = [
        symbol.name if symbol.kind else f"N{index}" for index, symbol in enumerate(grammar.symbols)
    ]
    words = {symbol.name for symbol in grammar.symbols if symbol.kind}
    peer = CFG(Float, names[grammar.start], words)
    for rule, weight in zip(grammar.rules, grammar.weights, strict=True):
        peer.add(math.exp(weight), names[rule.lhs], *(names[symbol] for symbol in rule.rhs))
    return peer


def _genlm_model(grammar):
    from genlm.grammar.parse.earley import EarleyLM

    return EarleyLM(_genlm_grammar(grammar))


def _genlm_job(grammar, sentences, ask):
    """The model is built by the first run, which the harness then improves on."""
    built = functools.cache(lambda: _genlm_model(grammar))

    def run():
        model = built()
        for tokens in sentences:
            model.clear_cache()
            for end in range(len(tokens) + 1):
                ask(model, tuple(tokens[:end]))

    return {"genlm-grammar": run}


def _surprisal_job(path, sentences, folder, has_peer=True):
    grammar = pcfgc.load(path)
    model, file = LanguageModel(grammar), folder / "sentences.txt"
    file.write_text("".join(" ".join(tokens) + "\n" for tokens in sentences), encoding="utf-8")
    return Job(
        f"{len(sentences):,} sentences, {sum(map(len, sentences)):,} tokens",
        lambda: list(map(model.score, sentences)),
        ["surprisal", path, "-i", file, "--format", "tsv"],
        _genlm_job(grammar, sentences, lambda peer, prefix: peer.model(prefix)) if has_peer else {},
    )


@row("surprisal-telescope")
def surprisal_telescope(scale, folder):
    sentences = list(Sampler(pcfgc.load("telescope")).sentences(20 * scale, seed=0, length=21))
    return _surprisal_job("telescope", sentences, folder)


@row("surprisal-atis")
def surprisal_atis(scale, folder):
    sentences = _known(LanguageModel(pcfgc.load(ATIS)), _sentences(ATIS, None))
    return _surprisal_job(ATIS, sentences[: 2 * scale], folder)


@row("surprisal-wsj")
def surprisal_wsj(scale, folder):
    return _surprisal_job(WSJ, [*map(str.split, _sentences(WSJ, 20 * scale))], folder, False)


@row("surprisal-list")
def surprisal_list(scale, folder):
    (path := folder / "list.pcfg").write_text('S -> "a" "," S [.999] | "a" [.001]')
    return _surprisal_job(path, [["a", *[",", "a"] * 10_000 * scale]], folder, False)


@row("next-token-atis")
def next_token(scale, folder):
    model = LanguageModel(grammar := pcfgc.load(ATIS))
    sentences = _known(model, _sentences(ATIS, None))[: 2 * scale]

    def run():
        for tokens in sentences:
            (state := model.start()).next_tokens()
            for token in tokens:
                (state := state.feed(token)).next_tokens()

    peers = _genlm_job(grammar, sentences, lambda peer, prefix: peer.p_next(prefix))
    return Job(f"{sum(map(len, sentences)) + len(sentences):,} distributions", run, peers=peers)


def _sample_job(path, count, peers, **limits):
    sampler = Sampler(pcfgc.load(path))
    tokens = sum(map(len, sampler.sentences(count, seed=0, **limits)))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in limits.items()]
    return Job(
        f"{count:,} sentences, {tokens:,} tokens",
        lambda: deque(sampler.sentences(count, seed=0, **limits), 0),
        ["sample", path, "-n", count, "--seed", 0, *options],
        peers,
    )


@row("sample-telescope")
def sample_telescope(scale, folder):
    """genlm-grammar samples a token at a time from its next-token distributions."""
    built, count = functools.cache(lambda: _genlm_model(pcfgc.load("telescope"))), 100 * scale

    def genlm():
        np.random.seed(0)
        for _ in range(count):
            built().clear_cache()
            built().sample(prob=False)

    return _sample_job("telescope", count, {"genlm-grammar": genlm})


@row("sample-wsj")
def sample_wsj(scale, folder):
    return _sample_job(WSJ, 50_000 * scale, {})


@row("sample-length-wsj")
def sample_length(scale, folder):
    return _sample_job(WSJ, 10_000 * scale, {}, length=30)


@row("shortest")
def shortest(scale, folder):
    """NLTK lists derivations depth first, so the grammar is finite and unambiguous for its sake."""
    lexicon = "\n".join(
        f"{tag} -> " + " | ".join(f'"{tag.lower()}{number}"' for number in range(6))
        for tag in ("Det", "Adj", "N", "V")
    )
    rules = f"S -> NP VP\nVP -> V | V NP\nNP -> Det N | Det Adj N\n{lexicon}"
    (path := folder / "finite.pcfg").write_text(rules)
    sampler, count = Sampler(pcfgc.load(path)), 30_000 * scale

    def nltk_generate():
        from nltk import CFG
        from nltk.parse.generate import generate

        deque(generate(CFG.fromstring(rules), n=count), 0)

    return Job(
        f"{count:,} sentences",
        lambda: deque(sampler.shortest(count), 0),
        ["sample", path, "--shortest", "-n", count],
        {"NLTK": nltk_generate},
    )
