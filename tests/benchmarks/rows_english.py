"""Checking and mending English sentences. No peer reads this grammar."""

from itertools import cycle, islice

import pcfgc
from pcfgc.repair import Corrector
from tests.benchmarks.harness import DATA, Job, row

GOOD = [
    "The old farmer who lives near the river has sold two horses to my brother.",
    "She told me that the children were playing in front of the house all day.",
    "Which of these books did your teacher ask you to read before the next lesson?",
    "If it rains tomorrow, we will stay at home and watch an old French film.",
    "A letter written by the king was found in a small box under the stairs.",
]
BAD = [
    "The old farmer who lives near the river have sold two horses to my brother.",
    "Her told me that the children was playing in front of the house all day.",
    "Which of these book did your teacher ask you to read before the next lesson?",
    "If it rains tomorrow, we will stays at home and watch a old French film.",
    "A letter written by the king were found in a small boxes under the stairs.",
]


def job(command, answer, sentences, count, folder):
    chosen, path = list(islice(cycle(sentences), count)), folder / "sentences.txt"
    path.write_text("\n".join(chosen), encoding="utf-8")
    return Job(
        f"{count} × 15 words",
        lambda: list(map(answer, chosen)),
        [command, "english", "-i", path, "--format", "jsonl"],
    )


@row("english, check")
def check(scale, folder):
    parser = pcfgc.Parser(pcfgc.load("english"))
    return job("parse", lambda sentence: parser.parse(sentence).best, GOOD, 10 * scale, folder)


@row("english, mend")
def mend(scale, folder):
    corrector = Corrector(pcfgc.Parser(pcfgc.load("english")))
    return job("correct", corrector.correct, BAD, 10 * scale, folder)


@row("english, mend jfleg", scales=(1,))
def learners(scale, folder):
    rows = (DATA / "jfleg" / "sentences.tsv").read_text(encoding="utf-8").splitlines()
    sentences = [row.partition("\t")[0] for row in rows]
    corrector = Corrector(pcfgc.Parser(pcfgc.load("english")))
    timed = job("correct", corrector.correct, sentences, len(sentences), folder)
    return timed._replace(size=f"{len(sentences)} learners' sentences")
