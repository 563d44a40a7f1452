import math
from collections import Counter, defaultdict

import pytest
from pcfgc_models.heads import HeadRules, dependencies
from pcfgc_models.lexicalized.training import doubts_for

import pcfgc
from pcfgc.plugin import LEAF
from pcfgc.treebank import induce
from tests.plugins.models.samples import (
    MEALS,
    MIXED,
    SENTENCES,
    coarse_parses,
    log_sum,
    span_posteriors,
    trees,
)

HEAD_CHILD, LABEL, TAG, WORD, OBJECT = range(5)


class Oracle:
    """The model as the manual tells it, on whole trees and with dictionaries."""

    def __init__(self, treebank):
        self.heads, self.seen = HeadRules.load(), defaultdict(Counter)
        self.uniform = 1 / (1 + len({n.label for tree in treebank for n in tree.subtrees()}))
        self.doubts = doubts_for(sum(len(tree.leaves()) for tree in treebank))
        for tree in treebank:
            self.is_training, self.lexical = True, defaultdict(lambda: 1.0)
            self.weigh(tree)

    def logprob(self, tree, lexical):
        self.is_training, self.lexical = False, lexical
        return math.log(self.weigh(tree))

    def chance(self, kind, outcome, base, *context):
        for length in range(1, len(context) + 1):
            counts = self.seen[kind, context[:length]]
            if self.is_training:
                counts[outcome] += 1
            elif counts:
                doubt = self.doubts[kind][length - 1] * len(counts)
                base = (counts[outcome] + doubt * base) / (counts.total() + doubt)
        return base

    def place(self, node):
        return self.heads.head(node.label, [child.label for child in node.children])

    def head(self, node):
        while not is_tag(node):
            node = node.children[self.place(node)]
        return node.label, node.children[0].lower()

    def dependent(self, node, place, previous, governor):
        tag, word = self.head(node)
        base = self.lexical[tag, word]
        chance = self.chance(WORD, word, base, (tag, node.label), place, *governor)
        if not is_tag(node):
            chance *= self.chance(TAG, tag, self.uniform, node.label, place, previous, *governor)
        return chance

    def weigh(self, root):
        return self.dependent(root, "top", None, ()) * self.phrase(root, "top", None)

    def phrase(self, node, above, governor):
        if is_tag(node):
            return 1.0
        at, head, label = self.place(node), self.head(node), node.label
        child = node.children[at]
        chance = self.chance(HEAD_CHILD, child.label, self.uniform, label, head[0], above, head[1])
        chance *= self.phrase(child, (label, "head"), None)
        for side, row in ("right", node.children[at + 1 :]), ("left", node.children[:at][::-1]):
            place, previous = (label, side), None
            for other in [*row, None]:
                name = other and other.label
                chance *= self.chance(
                    LABEL, name, self.uniform, place, previous, child.label, *head
                )
                if other:
                    own = self.dependent(other, place, previous, head)
                    # Every tag has few words here, so any may be a function word's.
                    if governor and len(node.children) == 2 and is_tag(child) and not is_tag(other):
                        own = self.chance(OBJECT, self.head(other), own, head[1], *governor)
                    chance *= own * self.phrase(other, place, head)
                previous = name
        return chance


def is_tag(node):
    return isinstance(node.children[0], str)


def lexical_chances(model, parse):
    """Of each word in any case, given its tag: the small grammar's."""
    found = {}
    rules = [
        model.rules[step] for step in parse.derivation if step < LEAF and model.is_lexical[step]
    ]
    for word, rule in zip(parse.tree.leaves(), rules, strict=True):
        name = model.symbols[rule.rhs[0]].name
        same = [
            other.id
            for other in model.select(model.is_lexical & (model.lhs == rule.lhs))
            if other == rule or model.symbols[other.rhs[0]].name == name.capitalize()
        ]
        chance = sum(math.exp(model.weights[other]) for other in same)
        found[model.symbols[rule.lhs].label, word.lower()] = chance, model.weights[rule.id]
    return found


@pytest.fixture(scope="module")
def unpruned():
    return induce(trees(MIXED), model="lexicalized(prune=0)")


@pytest.mark.parametrize("sentence", SENTENCES[:3])
def test_unpruned_it_weighs_every_tree_as_the_oracle_does(unpruned, sentence):
    oracle, result = Oracle(trees(MIXED)), pcfgc.Parser(unpruned).parse(sentence)
    parses = list(result.parses())
    pieces = {rule.id for rule in unpruned.rules if unpruned.names()["@pieces"] in rule.rhs}
    whole = [parse for parse in parses if pieces.isdisjoint(parse.rules)]
    assert whole and len({parse.tree for parse in whole}) == len(whole)
    assert {p.tree for p in parses} == {p.tree for p in coarse_parses(unpruned, sentence)}
    for parse in whole:
        known = lexical_chances(unpruned, parse)
        expected = oracle.logprob(parse.tree, {key: chance for key, (chance, _) in known.items()})
        expected += sum(own - math.log(chance) for chance, own in known.values())
        assert parse.logprob == pytest.approx(expected, abs=1e-7)
    assert result.best == parses[0]
    assert result.inside == pytest.approx(log_sum(parse.logprob for parse in parses))
    expected = span_posteriors([(parse.tree, math.exp(parse.logprob)) for parse in parses])
    assert result.posteriors == pytest.approx(expected, abs=1e-5)


def governor_of_with(tree):
    found = dependencies(tree)
    return next(found[each.governor].word for each in found if each.word == "with")


def test_words_decide_an_attachment_that_the_plain_grammar_cannot():
    extras = ["a fork", "chopsticks", "a sauce", "meatballs"]

    def attachments(**options):
        parser = pcfgc.Parser(induce(trees(MEALS), **options))
        return [governor_of_with(parser.parse(f"I ate noodles with {e}").best.tree) for e in extras]

    assert attachments(model="lexicalized") == ["ate", "ate", "noodles", "noodles"]
    plain = attachments()
    assert plain[0] == plain[2] and plain[1] == plain[3]


@pytest.mark.parametrize("tools, foods", [(1, 1), (4, 1), (1, 4), (30, 20)])
def test_one_example_outweighs_the_commoner_shape(tools, foods):
    lines = MEALS.splitlines(keepends=True)
    parser = pcfgc.Parser(induce(trees(lines[0] * tools + lines[3] * foods), model="lexicalized"))
    for extra, governor in [("a fork", "ate"), ("meatballs", "noodles")]:
        result = parser.parse(f"I ate noodles with {extra}")
        assert governor_of_with(result.best.tree) == governor_of_with(result.mbr()) == governor


def test_verbose_names_the_words_that_decided(run, tmp_path):
    pcfgc.save(induce(trees(MEALS), model="lexicalized"), tmp_path / "m.pcfgc")
    done = run("parse", tmp_path / "m.pcfgc", "-v", "we ate noodles with a fork")
    assert "line 1: ate -> with -> fork: " in done.stderr


def test_the_model_keeps_its_own_head_rules(run, tmp_path):
    (tmp_path / "t.mrg").write_text(MEALS)
    (tmp_path / "my.heads").write_text("S left NP\n")
    model = tmp_path / "m.pcfgc"
    run(
        "induce",
        tmp_path / "t.mrg",
        "--model",
        "lexicalized",
        "--heads",
        tmp_path / "my.heads",
        "-o",
        model,
    )
    lines = run("parse", model, "we ate beans with a fork", "--format", "conllu").stdout
    assert "1\twe\t_\t_\tPRP\t_\t0\troot" in lines
