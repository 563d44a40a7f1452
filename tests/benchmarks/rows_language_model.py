"""Surprisal, next-token distributions and sampling. No side's time includes its set-up."""

import functools
import math
import random
import time
from collections import deque

import numpy as np

import pcfgc
from pcfgc.lm import LanguageModel, Sampler
from tests.benchmarks.harness import DATA, Job, Timed, row

ATIS, WSJ = DATA / "atis" / "atis.cfg", DATA / "wsj" / "markov2.pcfg"


def _sentences(grammar_file, count):
    return (grammar_file.parent / "sentences.txt").read_text("latin-1").splitlines()[:count]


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


def _genlm(grammar, use):
    """The peer that calls `use` on genlm-grammar's model, which is built once and not timed."""

    @functools.cache
    def build():
        from genlm.grammar.parse.earley import EarleyLM

        return EarleyLM(_genlm_grammar(grammar))

    def run():
        model, started = build(), time.perf_counter()
        use(model)
        return Timed(time.perf_counter() - started)

    return {"genlm-grammar": run}


def _genlm_job(grammar, sentences, ask):
    def use(model):
        for tokens in sentences:
            model.clear_cache()
            for end in range(len(tokens) + 1):
                ask(model, tuple(tokens[:end]))

    return _genlm(grammar, use)


def _ambiguous_grammar(folder):
    """Like a small treebank's: 20 phrases with 15 rules each, over 10 tags with 20 words each."""
    rng, lines = random.Random(0), []
    phrases, tags = [f"P{n}" for n in range(20)], [f"T{n}" for n in range(10)]
    for phrase in phrases:
        sides = [rng.choices(phrases + 4 * tags, k=rng.randint(2, 3)) for _ in range(15)]
        lines.append(f"{phrase} -> " + " | ".join(dict.fromkeys(map(" ".join, sides))))
    for tag in tags:
        lines.append(f"{tag} -> " + " | ".join(f'"w{n}"' for n in rng.sample(range(100), 20)))
    (path := folder / "ambiguous.pcfg").write_text("\n".join(lines))
    return path


def _samples(path, count, length):
    return list(Sampler(pcfgc.load(path)).sentences(count, seed=0, length=length))


def _surprisal_job(path, sentences, folder, has_peer=True):
    grammar = pcfgc.load(path)
    model, file = LanguageModel(grammar), folder / "sentences.txt"
    file.write_text("".join(" ".join(tokens) + "\n" for tokens in sentences), encoding="utf-8")
    return Job(
        f"{len(sentences):,} sentence{'s' * (len(sentences) > 1)}, "
        f"{sum(map(len, sentences)):,} tokens",
        lambda: list(map(model.score, sentences)),
        ["surprisal", path, "-i", file, "--format", "tsv"],
        _genlm_job(grammar, sentences, lambda peer, prefix: peer.model(prefix)) if has_peer else {},
    )


@row("surprisal-telescope")
def surprisal_telescope(scale, folder):
    return _surprisal_job("telescope", _samples("telescope", 200 * scale, 21), folder)


@row("surprisal-ambiguous")
def surprisal_ambiguous(scale, folder):
    path = _ambiguous_grammar(folder)
    return _surprisal_job(path, _samples(path, 3 * scale, 20), folder)


@row("surprisal-atis", scales=(1,))
def surprisal_atis(scale, folder):
    return _surprisal_job(ATIS, [*map(str.split, _sentences(ATIS, 1))], folder)


@row("surprisal-wsj")
def surprisal_wsj(scale, folder):
    return _surprisal_job(WSJ, [*map(str.split, _sentences(WSJ, 20 * scale))], folder, False)


@row("surprisal-list")
def surprisal_list(scale, folder):
    (path := folder / "list.pcfg").write_text('S -> "a" "," S [.999] | "a" [.001]')
    return _surprisal_job(path, [["a", *[",", "a"] * 10_000 * scale]], folder, False)


@row("next-token")
def next_token(scale, folder):
    path = _ambiguous_grammar(folder)
    model, sentences = LanguageModel(grammar := pcfgc.load(path)), _samples(path, 3 * scale, 20)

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
    count = 500 * scale

    def use(model):
        np.random.seed(0)
        for _ in range(count):
            model.clear_cache()
            model.sample(prob=False)

    return _sample_job("telescope", count, _genlm(pcfgc.load("telescope"), use))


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
    sampler, count = Sampler(pcfgc.load(path)), 5_000 * scale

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
