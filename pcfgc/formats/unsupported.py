"""Formats that pcfgc does not read. Naming one is more help than the errors of a wrong reader."""

import re

from pcfgc.formats.detection import is_dsl, sample_of
from pcfgc.plugin import Format, Grammar, PcfgcError, Source

_HEAD = 1 << 16
_RULES = "write its rules in the DSL"
_INDUCE = "make a grammar from it with pcfgc induce"

# A sign of each, searched for in a file's head, and what to say.
_KINDS = {
    r"^[ \t]*[\w/]+\[[-+\w]+(?:=[^\]\n]*|,[^\]\n]*)?\][^\s>]*[ \t]*->"
    r"|^[ \t]*\w+[ \t]*->[^'\"#\n]*\w\[(?:[A-Za-z]\w*=|[-+][A-Za-z])": (
        "an NLTK feature grammar (.fcfg); write NP[NUM=?n] as NP{num}, and declare %values num"
    ),
    r"\A\s*(?:<\?xml|<!DOCTYPE|<!--|<grammar\b)(?s:.*?)<rule\b": (
        f"an SRGS grammar in XML; convert it to JSGF, or {_RULES}"
    ),
    r"\A\s*#ABNF\b": "an SRGS grammar in ABNF; JSGF is much like it, with <rule> for $rule",
    r"^[a-z]\w*(?:\([^\n]*\))?[ \t]*-->(?=(?:[^\n.]*+\n){0,5}[^\n]*\.[ \t]*$)"
    r"[^.]{,200}?(?:\[|[\w)],\s*\w)": (
        'a Prolog DCG; write n --> [owls]. as n -> "owls", and arguments as parameters'
    ),
    r"^[ \t]*(?:(?:lexer|parser)[ \t]+)?grammar[ \t]+\w+[ \t]*;(?![^:]*>\s*=)[^:]*:": (
        "an ANTLR grammar; Lark's notation is much like it, and is read"
    ),
    r"^%%[ \t]*\n(?:[^\n]*\n){0,40}?[ \t]*[\w.]+\s*:(?![:=])|^%token[ \t]": (
        "a yacc or Bison grammar; give its rules alone, without actions, as --from bnf"
    ),
    r"^[ \t]*[A-Za-z][\w-]*[ \t]*=(?:/[ \t]"
    r"|[^\n'\"]*(?:%[xdb][0-9A-F]{2}|(?<![\w)\]])[0-9]*\*[0-9]*[\w(]))"
    r"|^[ \t]*[A-Za-z][\w-]*[ \t]*=[ \t](?:[^\n\"|']|\"[^\"\n]*\")*?[ \t]/[ \t](?![^\n]*\|)": (
        "in ABNF (RFC 5234); write / as |, and *x as { x }, to make it EBNF"
    ),
    r"^[ \t]*\w+[ \t]*(?:<-|←)[ \t]": f"a PEG, whose ordered choice is not context-free; {_RULES}",
    r"^[ \t]*Pr?\([^\s()]+[ \t]*(?:->|→)[^\n]*\)[ \t]*=": (
        "a list of equations such as P(S -> NP VP) = 1; write S -> NP VP [1]"
    ),
    r"^[ \t]*([a-z])[ \t]?[A-Z][ \t]*(?:->|→)[ \t]*\1[ \t]?[a-z][ \t]*$": (
        "a context-sensitive grammar, with rules such as aB -> ab; a left side must be one symbol"
    ),
    r"\A(?:[\w$-]+,[^,\n>=]+,[\w.]+\n){2}": (
        "a table of comma-separated values; write S,NP VP,1.0 as S -> NP VP 1.0"
    ),
    r"^\[\w+\][ \t]*\|\|\|": "a cdec or Joshua grammar; write one side of it with a rule a line",
    r"^[0-9]+[ \t]+(?:NONTERMINAL|UNARYRULE|BINARYRULE)[ \t]": (
        "a file of Collins's counts; drop the NONTERMINAL lines and the second column, "
        "and say --from gr"
    ),
    r'\A\s*\[\s*"[^"\n]+"\s*,\s*[\["]': "a file of trees in JSON; pcfgc induce takes brackets",
    r"\A(?:\s*#.*\n)*\s*(?:[^\s()]+\s+)?"
    r"\(\s*[^\s()]*\s*\([^\s()]+\s+[^\s()]*[()]": f"a treebank; {_INDUCE}",
    r"\A\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<structure>": f"a JFLAP file; {_RULES}",
}


class Unsupported(Format):
    """Recognises other tools' files, such as ANTLR's and yacc's, to refuse them by name."""

    extensions = (".json", ".bnf", ".ebnf")

    def likeness(self, source: Source) -> float:
        return 0.99 * bool(_kind_of(source) and not is_dsl(source))

    def read(self, source: Source) -> Grammar:
        kind, _, advice = (_kind_of(source) or "in no known format; try --from").partition("; ")
        raise PcfgcError(f"{source.name} is {kind}, which pcfgc does not read: {advice}")


def _kind_of(source: Source) -> str | None:
    sample, head = sample_of(source.text), source.text[:_HEAD]
    kinds = list(_KINDS.items())
    if sample.arrow_share > 0.5:  # such a file can only be one of those that have arrows
        head = "\n".join(sample.lines)
        kinds = [(sign, kind) for sign, kind in kinds if "->" in sign]
    head = re.sub(r"(?m)^(.{200}).+", r"\1", head)  # some signs take quadratic time in a line
    return next((kind for sign, kind in kinds if re.search(sign, head, re.MULTILINE)), None)
