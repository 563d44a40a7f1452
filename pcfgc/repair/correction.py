"""What `Corrector.correct` returns."""

from typing import Any, Literal

from attrs import Attribute, asdict, frozen

from pcfgc.trees.tree import Tree


@frozen
class Edit:
    """A change to token number `position`, from 0, or an insertion before it.

    `start` and `end` are its place in the correction's `text`, in characters. Under an error model
    it has a `reason`, and `old` and `new` may be several tokens.
    """

    kind: Literal["insert", "delete", "replace"]
    position: int
    old: str | None
    new: str | None
    start: int
    end: int
    reason: str | None = None

    def __str__(self) -> str:
        if self.kind == "replace":
            return f'replace "{self.old}" with "{self.new}"'
        return f'{self.kind} "{self.old if self.new is None else self.new}"'


@frozen
class Correction:
    """A sentence and its repair, which is itself if it is grammatical.

    Where there is no repair, `error` says why and there are no edits. Under an error model,
    `analysed` says whether `repaired` parses as a whole, and only then is there a tree.
    """

    text: str
    tokens: list[str]
    edits: tuple[Edit, ...] = ()
    repaired: str | None = None
    repaired_tokens: list[str] | None = None
    tree: Tree | None = None
    logprob: float | None = None
    error: str | None = None
    analysed: bool | None = None

    @property
    def grammatical(self) -> bool:
        """Whether the sentence parses as it was typed."""
        return not self.edits and self.error is None

    @property
    def distance(self) -> int | None:
        """The number of edits."""
        return None if self.error else len(self.edits)

    def record(self) -> dict[str, Any]:
        """What `correct --format jsonl` writes."""
        record = {
            "text": self.text,
            "tokens": self.tokens,
            "distance": self.distance,
            "edits": [asdict(edit, filter=_is_given) for edit in self.edits],
            "repaired": self.repaired,
            "repaired_tokens": self.repaired_tokens,
            "tree": self.tree and str(self.tree),
            "logprob": self.logprob,
            "error": self.error,
        }
        return record if self.analysed is None else record | {"analysed": self.analysed}


def _is_given(field: "Attribute[Any]", value: object) -> bool:
    return field.name != "reason" or value is not None
