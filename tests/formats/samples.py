"""One small grammar in every format, and ways to look at what was read."""

import math

import pcfgc

RULES = {
    "ROOT -> NP VP": 1.0,
    "NP -> Det N": 0.75,
    'NP -> "José"': 0.25,
    "VP -> V NP": 0.5,
    'VP -> "rió"': 0.5,
    'Det -> "el"': 1.0,
    'N -> "niño"': 0.25,
    'N -> "árbol"': 0.75,
    'V -> "vio"': 1.0,
}
SENTENCE, WEIGHT = "José vio el niño", 0.25 * 0.5 * 0.75 * 0.25

_BARE = [(*rule.replace('"', "").split(" -> "), weight) for rule, weight in RULES.items()]
_PHRASES = [rule for rule in _BARE if " " in rule[1]]
_WORDS = [rule for rule in _BARE if " " not in rule[1]]


def _lines(template, rules=_BARE):
    return "".join(template.format(a=a, b=b, p=p, n=int(p * 8)) + "\n" for a, b, p in rules)


_DSL = "".join(f"{rule} [{weight}]\n" for rule, weight in RULES.items())

# The format, the grammar file and the lexicon.
SAMPLES = {
    "pcfg": ("pcfg", "# A toy.\n" + _DSL, None),
    "nltk": ("nltk", "# In NLTK's spelling.\n%start ROOT\n" + _DSL, None),
    "hash": ("hash", _lines("{a} -> {b} # {p}"), None),
    "semicolon": ("semicolon", "# Start\nROOT ; 1.0\n\n" + _lines("{a} -> {b} ; {p}"), None),
    "gr": ("gr", "# A toy.\n" + _lines("{n}\t{a}\t{b}  # why"), None),
    "johnson": ("weight-first", _lines("{p} {a} --> {b}"), None),
    "genlm": ("weight-first", _lines("{p}: {a} -> {b}"), None),
    "bitpar": ("bitpar", _lines("{n} {a} {b}", _PHRASES), _lines("{b}\t{a} {n}", _WORDS)),
    "disco-dop": (
        "bitpar",
        _lines("{n}/8 {a} {b}", _PHRASES).replace(" ", "\t"),
        _lines("{b}\t{a} {n}/8", _WORDS),
    ),
    "pcfg_tool": ("berkeley", _lines("{a} -> {b} {p}", _PHRASES), _lines("{a} {b} {p}", _WORDS)),
    "jsgf": (
        "jsgf",
        "#JSGF V1.0;\ngrammar toy;\npublic <ROOT> = <NP> <VP>;\n"
        "<NP> = /3/ <Det> <N> | /1/ José; // who\n<VP> = <V> <NP> {tag} | rió;\n"
        '<Det> = el;\n<N> = /1/ niño\n  | /3/ "árbol";\n/* last */ <V> = vio;\n',
        None,
    ),
    "json": (
        "json",
        '{"ROOT": [["NP", "VP"]],\n "NP": {"Det N": 0.75, "José": 0.25},\n "VP": ["V NP", "rió"],\n'
        ' "Det": ["el"], "N": [[["niño"], "1/4"], "árbol"], "V": [[{"word": "vio"}]]}\n',
        None,
    ),
}
OTHERS = {
    "berkeley": (
        "berkeley",
        "S_0 -> N_1 @S_0 0.5\nS_0 -> N_0 @S_0 0.5\n@S_0 -> V_0 N_0 1.0\nS_0 -> S_0 1.0\n"
        "S_0 -> V_0 V_0 0.0\nROOT_0 -> S_0 1.0\nROOT_0 -> ROOT_0 1.0\n",
        "N José [0.25, 1.0]\nN niño [0.75, 0.0]\nV vio [1.0]\n",
    ),
    "lark": (
        "lark",
        'start: "a" b* | NUMBER  // é\nb: "b"i | _c\n_c: "(" start ")"\n'
        '%import common.NUMBER\n%ignore " "\n',
        None,
    ),
}
EVERY_KIND = {
    **SAMPLES,
    **OTHERS,
    "last": ("rules", "S -> N V 1.0\nN -> owls 0.7 | 'big bats' 0.3\nV -> fly 1.0\n", None),
    "brackets": ("rules", "%start S\nS -> N V\nN -> owls [0.7]\n | bats\nV -> fly\n", None),
    "colon": ("rules", "1. S -> N V : 1\n2. N -> owls : 0.7 | bats : 0.3\n3. V -> fly : 1\n", None),
    "textbook": ("textbook", "S -> aSb | (S) | T\nT -> T+T | ε\n", None),
    "bnf": ("bnf", "<e> ::= <e> + <t> | <t> ;\n<t> ::= ( <e> ) | a | ... | z ;\n", None),
    "ebnf": ("bnf", 'list = "x" , { "," , item } , [ "." ] ;\nitem = "a" .. "z" ;\n', None),
    "gbnf": ("gbnf", 'root ::= [a-z]+ ( "," item ){0,3}\nitem ::= "x" | .\n', None),
    "tracery": ("tracery", '{ "origin": [ "my #pet# !" ], "pet": [ "an owl" , "x" ] }', None),
    "fuzzingbook": (
        "fuzzingbook",
        '{ "<start>": [ [ "a <d>" , {"prob": 1} ] ], "<d>": [ "0" ] }',
        None,
    ),
}


def load_files(folder, text, lexicon=None, name="grammar.txt", encode=str.encode, **options):
    (folder / name).write_bytes(encode(text))
    if lexicon is not None:
        (folder / "words.txt").write_bytes(encode(lexicon))
    words = None if lexicon is None else folder / "words.txt"
    return pcfgc.load(folder / name, lexicon=words, **options)


def rules_of(grammar):
    return {grammar.show(rule): math.exp(grammar.weights[rule.id]) for rule in grammar.rules}


def start_of(grammar):
    return grammar.symbols[grammar.start].name


def weight_of(grammar, sentence):
    result = pcfgc.Parser(grammar, "cyk").parse(sentence)
    return math.exp(result.inside) if result.best else 0.0


def tree_of(grammar, sentence):
    return str(pcfgc.Parser(grammar, "cyk").parse(sentence).best.tree)


def errors_of(text, format):
    try:
        pcfgc.loads(text, format)
    except pcfgc.GrammarError as error:
        return [(found.code, found.span and found.span.line) for found in error.diagnostics]
    return []


def codes_of(grammar):
    return [note.code for note in grammar.written.notes]


def spelled_rules(grammar):
    names = [symbol.name for symbol in grammar.symbols]
    sides = (
        [f"{names[rule.lhs]}:", *(names[child] for child in rule.rhs)] for rule in grammar.rules
    )
    return "; ".join(map(" ".join, sides))


def accepted(grammar, sentences):
    parser = pcfgc.Parser(grammar, "cyk")
    return [sentence for sentence in sentences if parser.parse(sentence).best]
