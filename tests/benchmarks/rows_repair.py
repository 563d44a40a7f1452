"""Repairs and partial parses. None of the peers does either job."""

import random

import pcfgc
from pcfgc.repair import Corrector, partial_parse
from tests.benchmarks.harness import DATA, Job, row

WSJ = DATA / "wsj" / "markov2.pcfg"
TOY = ["I saw teh man with telescope", "the dog dog walked in", "a man saw the the park I"]
ENGLISH = {  # 15 words each
    1: "Today she has given him a apple and he was eating it in the garden.",
    2: "Today she have given him a apple and he was eating it in the garden.",
    3: "Today she have given him a apple and he was eating it in an garden.",
}


def damaged_wsj(count):
    """Sentences in which one word has an extra letter and another is left out."""
    rng, lines = random.Random(0), (DATA / "wsj" / "sentences.txt").read_text().splitlines()
    for words in map(str.split, lines[:count]):
        words[rng.randrange(len(words))] += "~"
        del words[rng.randrange(len(words))]
        yield " ".join(words)


def job(command, grammar, sentences, folder):
    parser, path = pcfgc.Parser(pcfgc.load(grammar)), folder / "sentences.txt"
    path.write_text("\n".join(sentences), encoding="utf-8")
    words = sum(len(sentence.split()) for sentence in sentences) / len(sentences)
    mend = Corrector(parser).correct
    each = (
        mend if command == ["correct"] else lambda sentence: partial_parse(parser.parse(sentence))
    )
    return Job(
        f"{len(sentences):,} × {words:.0f} words",
        lambda: list(map(each, sentences)),
        [*command, grammar, "-i", path, "--format", "jsonl"],
    )


for name, command in (("correct", ["correct"]), ("partial", ["parse", "--partial"])):

    @row(f"{name}, telescope")
    def toy(scale, folder, command=command):
        return job(command, "telescope", TOY * 10 * scale, folder)

    @row(f"{name}, wsj")
    def wsj(scale, folder, command=command):
        return job(command, WSJ, list(damaged_wsj(5 * scale)), folder)


@row("partial, english")
def english_pieces(scale, folder):
    return job(["parse", "--partial"], "english", list(ENGLISH.values()) * scale, folder)
