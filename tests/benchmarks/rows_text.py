"""From raw text to a tree, lexing included, against Lark."""

import functools
import json
import random

import pcfgc
from tests.benchmarks.harness import Job, row

LARK_JSON = r"""
?start: value
?value: object | array | string | SIGNED_NUMBER -> number
      | "true" -> true | "false" -> false | "null" -> null
array: "[" (value ("," value)*)? "]"
object: "{" (pair ("," pair)*)? "}"
pair: string ":" value
string: ESCAPED_STRING
%import common (ESCAPED_STRING, SIGNED_NUMBER, WS)
%ignore WS
"""

LANGUAGE = r"""
%tokenizer grammar
%skip re"\s+" re"#[^\n]*"
%left "or"
%left "and"
%left "<" "<=" "=="
%left "+" "-"
%left "*" "/"
%right negative
Program -> Statement*
Statement -> Name "=" E ";" @assign | "return" E ";" @return | "while" E Block @loop
           | "if" E Block ("else" Block)? @branch | "def" Name "(" Names? ")" Block @define
Block -> "{" Statement* "}"
Names -> Name ("," Name)*
E -> E ("or" | "and" | "<" | "<=" | "==" | "+" | "-" | "*" | "/") E [0.3] @binary
   | "-" E %prec negative @negate | "(" E ")" @group | Name "(" (E ("," E)*)? ")" @call
   | Name @variable | re"[0-9]+(\.[0-9]+)?" @number | re"\"[^\"\n]*\"" @string
Name -> re"[a-z_][a-z_0-9]*"
%hide Name
"""

LARK_LANGUAGE = r"""
start: statement*
statement: NAME "=" e ";" -> assign | "return" e ";" -> return | "while" e block -> loop
         | "if" e block ("else" block)? -> branch | "def" NAME "(" names? ")" block -> define
block: "{" statement* "}"
names: NAME ("," NAME)*
!?e: e "or" both -> binary | both
!?both: both "and" test -> binary | test
!?test: test ("<" | "<=" | "==") sum -> binary | sum
!?sum: sum ("+" | "-") product -> binary | product
!?product: product ("*" | "/") atom -> binary | atom
?atom: "-" atom -> negate | "(" e ")" -> group | NAME "(" (e ("," e)*)? ")" -> call
     | NAME -> variable | /[0-9]+(\.[0-9]+)?/ -> number | /"[^"\n]*"/ -> string
NAME: /[a-z_][a-z_0-9]*/
%ignore /\s+/
%ignore /#[^\n]*/
"""

NAMES = ["i", "n", "total", "index", "width", "depth", "item_2", "result", "offset", "size", "x"]


def json_text(size):
    rng, records, length = random.Random(1), [], 0
    while length < size:
        record = {
            "id": len(records),
            "name": f"{rng.choice(NAMES)} {rng.getrandbits(24):x}",
            "active": rng.choice([True, False, None]),
            "position": [round(rng.uniform(-90, 90), 3) for _ in range(2)],
            "tags": [{"key": key, "count": rng.randrange(99)} for key in rng.sample(NAMES, 2)],
        }
        records.append(json.dumps(record))
        length += len(records[-1]) + 2
    return "[" + ",\n".join(records) + "]"


def program_text(size):
    rng, parts, length = random.Random(2), [], 0

    def expression(depth):
        if depth == 0 or (draw := rng.random()) < 0.25:
            return rng.choice([*NAMES, "1", "250", "0.5", '"some text"'])
        left, right = expression(depth - 1), expression(depth - 1)
        if draw < 0.45:
            return rng.choice([f"({left} + {right})", f"{rng.choice(NAMES)}({left}, -{right})"])
        return f"{left} {rng.choice(['+', '-', '*', '/', '<', '<=', '==', 'and', 'or'])} {right}"

    def block(depth):
        return "{\n" + "".join(statement(depth + 1) for _ in range(3)) + "  " * depth + "}"

    def statement(depth):
        simple = [f"{rng.choice(NAMES)} = {expression(3)};"] * 3
        text = rng.choice([*simple, f"return {expression(1)};  # done"])
        if depth < 3 and rng.random() < 0.3:
            text = f"{(word := rng.choice(['if', 'while']))} {expression(1)} {block(depth)}"
            text += f" else {block(depth)}" if word == "if" else ""
        return "  " * depth + text + "\n"

    while length < size:
        parts.append(f"def f{len(parts)}(i, n) {block(0)}\n")
        length += len(parts[-1])
    return "".join(parts)


@functools.cache
def lark_parser(grammar, algorithm):
    import lark

    return lark.Lark(grammar, parser=algorithm, lexer="basic" if algorithm == "earley" else "auto")


def raw_text(ours, format, theirs, make_text, scale, folder):
    text = make_text(100_000 * scale)
    grammar = folder / f"grammar.{format}"
    grammar.write_text(ours)
    (folder / "text").write_text(text)
    parser = pcfgc.Parser(pcfgc.load(grammar))
    peers = {
        f"Lark ({name})": lambda name=name: lark_parser(theirs, name.lower()).parse(text)
        for name, largest in (("LALR", 10), ("Earley", 1))
        if scale <= largest
    }
    cli = ["parse", grammar, "--whole", folder / "text", "--format", "brackets"]
    return Job(f"{scale / 10:g} MB", lambda: parser.parse(text).best.tree, cli, peers)


for name, *case in [
    ("raw JSON, DSL", str(pcfgc.load("json")), "pcfg", LARK_JSON, json_text),
    ("raw JSON, Lark's grammar", LARK_JSON, "lark", LARK_JSON, json_text),
    ("raw program, DSL", LANGUAGE, "pcfg", LARK_LANGUAGE, program_text),
    ("raw program, Lark's grammar", LARK_LANGUAGE, "lark", LARK_LANGUAGE, program_text),
]:
    row(name, scales=(1, 10, 100))(functools.partial(raw_text, *case))
