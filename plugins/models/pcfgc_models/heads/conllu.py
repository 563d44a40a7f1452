"""CoNLL-U (https://universaldependencies.org/format.html), with unlabelled dependencies."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from pcfgc.plugin import ModelData, one_line
from pcfgc_models.heads.dependencies import dependencies
from pcfgc_models.heads.rules import HeadRules

if TYPE_CHECKING:
    from pcfgc.render import Answer


def usual_rules(model: ModelData | None) -> HeadRules:
    """Those that a model was trained with, else Penn's."""
    text = model.settings.get("heads") if model else None
    return _read(text if isinstance(text, str) else None)


@lru_cache(4)
def _read(text: str | None) -> HeadRules:
    return HeadRules.load() if text is None else HeadRules(text, "the model's head rules")


def write_conllu(answer: "Answer", rules: HeadRules) -> Iterator[str]:
    """A block for each tree. Without a tree, the words have no heads; without words, no block."""
    rank = 0
    for rank, (tree, logprob) in enumerate(answer.parses, 1):
        rows = [
            (word, tag, 0 if head is None else head + 1, "root" if head is None else "dep", phrase)
            for word, tag, head, phrase in dependencies(tree, rules)
        ]
        name = str(answer.number) if answer.query.k == 1 else f"{answer.number}-{rank}"
        yield _block(name, logprob, rows)
    if not rank:
        yield _block(str(answer.number), None, [(w, None, "_", "_", None) for w in answer.tokens])


def _block(
    name: str,
    logprob: float | None,
    rows: Sequence[tuple[str, str | None, int | str, str, str | None]],
) -> str:
    if not rows:
        return ""
    lines = [f"# sent_id = {name}", "# text = " + one_line(" ".join(row[0] for row in rows))]
    if logprob is not None:
        lines.append(f"# logprob = {logprob}")
    for number, (word, tag, head, relation, phrase) in enumerate(rows, 1):
        misc = f"Phrase={_field(phrase).replace('|', '/')}" if phrase and phrase != tag else "_"
        lines.append(
            f"{number}\t{one_line(word)}\t_\t_\t{_field(tag)}\t_\t{head}\t{relation}\t_\t{misc}"
        )
    return "\n".join(lines) + "\n\n"


def _field(label: str | None) -> str:
    """Only the form may hold a space."""
    return one_line("_".join((label or "_").split()))
