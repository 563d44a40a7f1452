"""Quick fixes: the edits that carry out what a diagnostic's hint says."""

import re
from collections.abc import Iterator

from pcfgc.plugin import Diagnostic, Kind, Symbol, write_symbol
from pcfgc_lsp.checking import stretch_of
from pcfgc_lsp.documents import Document, Stretch

Fix = tuple[str, list[tuple[Stretch, str]]]
"""A title, and what to put where."""

# A pattern for a diagnostic's code and hint; one for the text of its line; a replacement for that;
# and a title. In the second pattern, ‸ stands for the place of the diagnostic.
_MENDS = [
    ("^curly-quote", r"‸[“”]([^“”\"]*)[“”\"]", r'"\1"', "Use straight quotes"),
    ("^curly-quote", r"‸[‘’]([^‘’']*)[‘’']", r"'\1'", "Use straight quotes"),
    ("^unclosed-quote", r"‸([\"'`])([^\s\\]+)", r"\1\2\1", "Close the quote"),
    ("^unclosed-bracket", r"‸\[[^\s\]|]+", r"\g<0>]", "Add the missing ]"),
    ("^unclosed-bracket", r"‸\{[^\s}]+", r"\g<0>}", "Add the missing }"),
    (r"add the missing \)", r"(?=\s*(#[^\"'`]*)?$)", ")", "Add the missing )"),
    ("drop the ;", r"‸;", "", "Drop the ;"),
    ("a comment starts with #", r"^(\s*)(//|;+|--|%+)", r"\1#", "Make this line a comment"),
    ("the arrows are", r"=>?|:=?|[-–—]\s*>|[⟶⇒➔]", "->", "Use the arrow ->"),
    ("a rule looks like", r"^\s*[\w/]+(?= +[\w\"'])", r"\g<0> ->", "Add the arrow"),
    ("a rule looks like", r"(?=\S)", "| ", "Continue the rule above, with |"),
    ("^syntax: a weight looks", r"\d+‸\.\d+", r"[\g<0>]", "Put the weight in brackets"),
    ("^syntax: a weight looks", r"\s*‸:([\d.]+)", r" [\1]", "Put the weight in brackets"),
    ("^bad-weight", r"‸(\[\s*\d+),(?=\d)", r"\1.", "Use a decimal point"),
    (r"write ~\d+\.\.", r"‸(.*?~)\s*(\d+)\s*\.\.\s*(\d+)", r"\1\3..\2", "Count upwards"),
]


def fixes(document: Document, diagnostic: Diagnostic) -> Iterator[Fix]:
    """The likeliest first."""
    hint, at = diagnostic.hint or "", stretch_of(diagnostic)
    if diagnostic.code in ("undefined-symbol", "undefined-start"):
        yield from _for_undefined(document, at, hint)
    elif near := re.fullmatch(r"did you mean (.+)\?", hint):
        wrong = re.match(r"'(.+?)' is neither|there is no directive (%.+)", diagnostic.message)
        line = document.lines[at.line]
        if wrong and (found := _word(wrong[1] or wrong[2]).search(line, at.start)):
            at = Stretch(at.line, *found.span())
        yield f"Change to {near[1]}", [(at, near[1])]
    if word := re.search(
        r'(?:as a word, write|in quotes:|in quotes \(|reads that as) ?"(.+?)"', hint
    ):
        quoted = write_symbol(Symbol(word[1], Kind.WORD))
        yield f"Change to {quoted}", [(at, quoted)]
    for name in re.findall(r"say %start (.+) or put", hint):
        yield _setting(document, "%start", write_symbol(Symbol(name)))
    for mode in re.findall(r"%weights (counts|raw)", hint):
        yield _setting(document, "%weights", mode)
    yield from _mends(document, at, f"{diagnostic.code}: {hint}")
    if diagnostic.severity == "warning" and diagnostic.span:
        yield from _silence(document, at.line, diagnostic.code)


def _word(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(text)}(?!\w)".replace("%", r"%\s*"))


def _mends(document: Document, at: Stretch, said: str) -> Iterator[Fix]:
    line = document.lines[at.line]
    for cause, pattern, replacement, title in _MENDS:
        here = pattern.replace("‸", f"(?<=^.{{{at.start}}})")
        if re.search(cause, said) and (found := re.search(here, line)):
            yield title, [(Stretch(at.line, *found.span()), found.expand(replacement))]


def _for_undefined(document: Document, at: Stretch, hint: str) -> Iterator[Fix]:
    """A name is reported once, and mended wherever the file has it."""
    written = document.lines[at.line][at.start : at.end]
    same = [
        m.stretch for each in document.mentions.values() for m in each if m.lexeme.text == written
    ]
    spellings = ["ε"] if "the empty string" in hint else []
    if near := re.match(r"did you mean (?!to quote it)(.+?)\?(?: Or |$)", hint):
        spellings.append(near[1] if near[1].endswith("}") else write_symbol(Symbol(near[1])))
    if word := re.search(r'quote it, as the word "(.+)"\?', hint):
        spellings.append(write_symbol(Symbol(word[1], Kind.WORD)))
    for spelling in spellings:
        yield f"Change to {spelling}", [(stretch, spelling) for stretch in same or [at]]
    last = document.statement(at.line)[-1]
    end = Stretch(last, len(document.lines[last]), len(document.lines[last]))
    yield f"Add a rule for {written}", [(end, f'\n{written} -> "TODO"')]


def _setting(document: Document, directive: str, value: str) -> Fix:
    text = f"{directive} {value}"
    for number, (lexemes, _) in enumerate(document.lexed):
        if len(lexemes) > 1 and "".join(lexemes[0].text.split()) == directive:
            return f"Say {text}", [(Stretch.of(number, lexemes[1]), value)]
    heads = (
        (number, line.lexemes[0]) for number, line in enumerate(document.lexed) if line.lexemes
    )
    first = next((number for number, lexeme in heads if lexeme.role != "COMMENT"), 0)
    return f"Say {text}", [(Stretch(first, 0, 0), text + "\n")]


def _silence(document: Document, line: int, code: str) -> Iterator[Fix]:
    text, lexemes = document.lines[line].rstrip(), document.lexed[line].lexemes
    if lexemes and lexemes[-1].role != "JOIN":
        addition = f", {code}" if re.search(r"# *allow:[\w\s,-]+$", text) else f"  # allow: {code}"
        yield f"Allow {code} on this line", [(Stretch(line, len(text), len(text)), addition)]
