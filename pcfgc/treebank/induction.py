"""From a treebank to a grammar."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from attrs import frozen

from pcfgc.dsl.reader import read_grammar
from pcfgc.extension.models import Model, Training
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_name
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.loading import save, writer_for
from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.files import FilePath, write_file
from pcfgc.treebank.lexicon import Uses, smoothed_lexicon
from pcfgc.treebank.markovization import Phrases, Productions, SmoothedPhrases
from pcfgc.treebank.nodes import BARE, ROOT, Nodes, flatten
from pcfgc.treebank.splits import find_marks
from pcfgc.treebank.states import Category, Names, Rules, State, write_labels, write_rules
from pcfgc.treebank.unit_cycles import break_unit_cycles
from pcfgc.trees.brackets import Treebank, read_treebank
from pcfgc.trees.tree import Tree

MOST_CONTEXT = 20
"""The greatest Markov order. A greater horizontal one keeps rules whole."""

_PIECES_CHANCE = 1e-6

_LEGEND = """\
# Weights are smoothed counts. Names that begin with @ leave no node in trees.
#   A^B        an A under a B
#   A_B        an A with a B at one edge or, if A is a tag, over the word B
#   A_unary    an A whose only child is a phrase
#   @A..B      the first children of an A, up to a B
#   @A         the less frequent words of the tag A
#   @pieces    any row of phrases, for a sentence that nothing else fits
#   <unk:x:s>  unknown words, by shape and suffix"""


@frozen(kw_only=True)
class Induction:
    """How to make a grammar of a treebank."""

    horizontal: float | None = None
    """How many siblings a child is chosen by: 1 or, if `plain`, all (`math.inf`)."""
    vertical: int | None = None
    """How many labels, from its own upwards, a phrase's rules depend on: 2 or, if `plain`, 1."""
    splits: bool = True
    """Whether to split labels by words and children, where the data bears that out."""
    plain: bool = False
    """Relative frequencies and nothing else: no splits, no smoothing and no unknown words."""
    function_tags: bool = False
    """Whether `NP-SBJ` stays a label of its own."""
    encoding: str | None = None

    @collector_paused()
    def text(self, treebank: Treebank) -> str:
        """The grammar in the DSL, laid out to be read and edited."""
        horizontal, vertical = self._orders()
        trees = read_treebank(treebank, self.encoding)
        are_given = isinstance(treebank, list) and treebank[:1] == trees[:1]
        nodes, roots = rooted_nodes(trees, self.function_tags, logs=not are_given)
        categories = self._categories(nodes)
        start = State(categories[nodes.roots[0]])
        productions, uses = _count(nodes, categories, vertical)
        model = Phrases if self.plain else SmoothedPhrases
        names = Names(start)
        phrases = model(productions, horizontal, vertical).rules(start, names)
        if self.plain:
            words = _plain_lexicon(uses, names)
        else:
            tags = [item for item in names if isinstance(item, State) and item.category.is_tag]
            words = smoothed_lexicon(uses, tags, names)
            break_unit_cycles(phrases, names)
            add_pieces(phrases, words, start, names)
        return write_induced(roots, start, phrases, words, names, self.plain)

    def grammar(self, treebank: Treebank) -> Grammar:
        """The same grammar, loaded."""
        return require_meaning(read_grammar(self.text(treebank), "<induced>"))

    def training(self, jobs: int = 1, seed: int = 0) -> Training:
        """What a `Model` is given."""
        usual = Induction(function_tags=self.function_tags, encoding=self.encoding)
        return Training(
            induce=self.grammar,
            function_tags=self.function_tags,
            shapes_rules=self != usual,
            jobs=jobs,
            seed=seed,
        )

    def save(self, treebank: Treebank, path: FilePath) -> None:
        """Write the grammar in the format that the file's extension names, else in the DSL."""
        writer = writer_for(path, None, Plugins())
        if writer.is_default:
            write_file(path, self.text(treebank))
        else:
            # A format that cannot hold such a grammar says so before the work, not after it.
            writer.write(self.grammar([Tree("S", (Tree("N", ("word",)),))]))
            save(self.grammar(treebank), path)

    def _orders(self) -> tuple[int | None, int]:
        usual = (MOST_CONTEXT + 1, 1) if self.plain else (1, 2)
        horizontal = usual[0] if self.horizontal is None else self.horizontal
        vertical = usual[1] if self.vertical is None else self.vertical
        if not (horizontal > MOST_CONTEXT or horizontal in range(MOST_CONTEXT + 1)):
            raise PcfgcError(f"the horizontal order is 0, 1, 2, ... or inf; not {horizontal:g}")
        if vertical > MOST_CONTEXT:
            raise LimitError(f"the vertical order is past the limit of {MOST_CONTEXT}")
        if vertical not in range(1, MOST_CONTEXT + 1):
            raise PcfgcError(f"the vertical order is 1 (no parents), 2, 3, ...; not {vertical}")
        return None if horizontal > MOST_CONTEXT else int(horizontal), int(vertical)

    def _categories(self, nodes: Nodes) -> list[Category]:
        pairs = zip(nodes.labels, nodes.words, strict=True)
        if self.splits and not self.plain:
            marks = find_marks(nodes)
        else:
            marks = [word if self.plain and label == BARE else "" for label, word in pairs]
        for root in nodes.roots:
            marks[root] = "" if nodes.labels[root] else ROOT
        return list(map(cache(Category), nodes.labels, marks, map(bool, nodes.words)))


def induce(
    treebank: Treebank,
    *,
    model: str | Model | None = None,
    plugins: Plugins | None = None,
    jobs: int = 1,
    seed: int = 0,
    **options: Any,
) -> Grammar:
    """A grammar for files, folders or trees, or a richer `model` such as "latent(grammars=4)".

    The options are the fields of `Induction`.
    """
    induction = Induction(**options)
    if model is None:
        return induction.grammar(treebank)
    trainer = (plugins or Plugins()).models.create(model) if isinstance(model, str) else model
    trees = read_treebank(treebank, induction.encoding)
    flatten(trees, logs=True)
    return trainer.induce(trees, induction.training(jobs, seed))


def rooted_nodes(
    trees: Iterable[Tree], function_tags: bool, logs: bool = False, may_branch: bool = True
) -> tuple[Nodes, Counter[str]]:
    """The trees under one start label, and how often each label was a root."""
    nodes = flatten(trees, function_tags, logs)
    if not nodes.roots:
        raise PcfgcError("the treebank has no tree with a word in it")
    roots = Counter(nodes.labels[root] for root in nodes.roots)
    _give_one_root(nodes, may_branch)
    return nodes, roots


def write_induced(
    roots: Counter[str],
    start: State,
    phrases: Rules,
    words: Rules,
    names: Names,
    plain: bool = False,
) -> str:
    return "\n".join(_lines(roots, start, phrases, words, names, plain)) + "\n"


def _lines(
    roots: Counter[str], start: State, phrases: Rules, words: Rules, names: Names, plain: bool
) -> Iterator[str]:
    trees = roots.total()
    yield f"# Induced from {trees:,} tree{'s' * (trees != 1)}."
    if not plain:
        yield _LEGEND
    yield f"%start {names[start]}\n%weights counts"
    if not plain:
        yield "%tokenizer treebank\n%tagger unknown"
    yield "\n# Phrases\n"
    yield from write_rules({start: phrases[start]}, names)
    yield from write_rules({left: own for left, own in phrases.items() if left != start}, names)
    yield "# Words\n"
    yield from write_rules(words, names)
    if labels := list(write_labels(phrases | words, names)):
        yield from ["# What trees show\n", *labels]
    if start.hidden:  # it shows only over several pieces
        yield f"%label {write_name(roots.most_common()[0][0])} {names[start]}"


def _give_one_root(nodes: Nodes, may_branch: bool) -> None:
    """Puts a hidden node over each tree, unless all have one phrase label that only roots have."""
    labels, words, children, roots = nodes
    label = labels[roots[0]]
    is_unfit = (
        labels[n] != label or words[n] or (children[n][1:] and not may_branch) for n in roots
    )
    if labels.count(label) != len(roots) or any(is_unfit):
        children += [(root,) for root in roots]
        words += [""] * len(roots)
        labels += [BARE] * len(roots)
        roots[:] = range(len(labels) - len(roots), len(labels))


def _count(nodes: Nodes, categories: list[Category], vertical: int) -> tuple[Productions, Uses]:
    ancestors: list[tuple[str, ...]] = [()] * len(categories)
    rows, words = [], []
    for node in range(len(categories) - 1, -1, -1):
        if below := nodes.children[node]:
            above = (nodes.labels[node], *ancestors[node])[: vertical - 1]
            for child in below:
                ancestors[child] = above
            rows.append((categories[node], ancestors[node], tuple([categories[n] for n in below])))
        else:
            words.append((categories[node], ancestors[node][:1], nodes.words[node]))
    state = cache(State)
    productions = {(state(own, up), row): n for (own, up, row), n in Counter(rows[::-1]).items()}
    uses = {(state(own, up), word): n for (own, up, word), n in Counter(words[::-1]).items()}
    return Counter(productions), Counter(uses)


def _plain_lexicon(uses: Uses, names: Names) -> Rules:
    rules: Rules = {}
    for (state, word), count in uses.items():
        if state.category.label != BARE:
            own = rules.setdefault(State(Category(state.category.label)), {})
            right = names[Symbol(word, Kind.WORD)]
            own[right] = own.get(right, 0) + count
    return rules


def add_pieces(phrases: Rules, words: Rules, start: State, names: Names) -> None:
    """Lets the start be any row of phrases and tags, so that every sentence has a parse."""
    pieces, piece = (State(Category(BARE, name)) for name in ("pieces", "piece"))
    phrases[piece] = {
        names[state]: sum(own.values())
        for state, own in (phrases | words).items()
        if not state.is_helper and state != start
    }
    phrases[pieces] = {f"{names[pieces]} {names[piece]}": 1, names[piece]: 1}
    phrases[start][names[pieces]] = _PIECES_CHANCE * sum(phrases[start].values())
