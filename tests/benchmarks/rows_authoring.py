"""`ambiguity` on a grammar like C's, and `compare` on a grammar and its normal form."""

import pcfgc
from tests.authoring import c_like
from tests.benchmarks.harness import Job, row


def planted(text, folder):
    (path := folder / "c.pcfg").write_text(text)
    grammar = pcfgc.load(path)
    return Job(f"{len(grammar)} rules", lambda: pcfgc.find_ambiguity(grammar), ["ambiguity", path])


@row("ambiguity, dangling else", scales=(1,))
def dangling_else(scale, folder):
    return planted(c_like.DANGLING_ELSE, folder)


@row("ambiguity, missing precedence", scales=(1,))
def missing_precedence(scale, folder):
    return planted(c_like.NO_PRECEDENCE, folder)


@row("compare with the normal form", scales=(1,))
def compare(scale, folder):
    grammar = pcfgc.load("telescope")
    pcfgc.save(pcfgc.compile(grammar), path := folder / "cnf.pcfg")
    other = pcfgc.load(path)
    return Job("30 tokens", lambda: pcfgc.compare(grammar, other), ["compare", "telescope", path])
