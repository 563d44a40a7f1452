"""The PARSEVAL measures (Black and others 1991), as EVALB reports them."""

from collections import Counter
from typing import Any

from attrs import asdict, field, frozen

from pcfgc.support.escaping import printable


@frozen
class Scores:
    """Counts over all sentences, and the shares, from 0 to 1, that follow from them."""

    sentences: int = 0
    unparsed: int = 0
    exact_sentences: int = 0
    gold_brackets: int = 0
    parsed_brackets: int = 0
    right_brackets: int = 0
    words: int = 0
    right_tags: int = 0
    crossing_brackets: int = 0
    """Parsed brackets that overlap a gold one without either holding the other."""
    crossed_sentences: int = 0
    errors: int = 0
    """Sentences whose words differ on the two sides. As in EVALB, no other count has them."""
    labels: dict[str, "Scores"] = field(factory=dict, eq=False, repr=False)
    """The brackets of each label, the commonest first."""

    def __add__(self, other: "Scores") -> "Scores":
        labels = self.labels | other.labels
        labels |= {k: self.labels[k] + other.labels[k] for k in self.labels.keys() & other.labels}
        counts = Counter(self._counts()) + Counter(other._counts())
        return Scores(**counts, labels=labels)

    def _counts(self) -> dict[str, int]:
        return asdict(self, filter=lambda attribute, _: attribute.name != "labels")

    def _share(self, part: int, whole: int) -> float:
        """With nothing to get right, a parse is right and the lack of one is not."""
        return part / whole if whole else float(0 < self.exact_sentences == self.sentences)

    @property
    def precision(self) -> float:
        return self._share(self.right_brackets, self.parsed_brackets)

    @property
    def recall(self) -> float:
        return self._share(self.right_brackets, self.gold_brackets)

    @property
    def f1(self) -> float:
        return self._share(2 * self.right_brackets, self.gold_brackets + self.parsed_brackets)

    @property
    def exact_match(self) -> float:
        return self._share(self.exact_sentences, self.sentences)

    @property
    def tagging_accuracy(self) -> float:
        return self._share(self.right_tags, self.words)

    @property
    def average_crossing(self) -> float:
        return self.crossing_brackets / max(self.sentences - self.unparsed, 1)

    def as_dict(self) -> dict[str, Any]:
        shares = (
            "precision",
            "recall",
            "f1",
            "exact_match",
            "tagging_accuracy",
            "average_crossing",
        )
        own = (*shares[:3], "gold_brackets", "parsed_brackets", "right_brackets")
        labels = {k: {name: getattr(v, name) for name in own} for k, v in self.labels.items()}
        return {name: getattr(self, name) for name in shares} | self._counts() | {"labels": labels}

    def by_label(self) -> str:
        """A table of the scores of each label."""
        width = max([5, *map(len, self.labels)])
        head = f"{'label':<{width}}    gold  parsed  precision  recall      F1"
        rows = (
            f"{printable(label):<{width}} {own.gold_brackets:7} {own.parsed_brackets:7}"
            f" {100 * own.precision:10.2f} {100 * own.recall:7.2f} {100 * own.f1:7.2f}"
            for label, own in self.labels.items()
        )
        return "\n".join([head, *rows])

    def __str__(self) -> str:
        shares = {
            "precision": self.precision,
            "recall": self.recall,
            "F1": self.f1,
            "exact match": self.exact_match,
            "tagging accuracy": self.tagging_accuracy,
        }
        rows = {"sentences": str(self.sentences), "without a parse": str(self.unparsed)}
        rows |= {"error sentences": str(self.errors)} if self.errors else {}
        rows |= {name: f"{100 * share:.2f}" for name, share in shares.items()}
        if self.crossing_brackets:
            rows["average crossing"] = f"{self.average_crossing:.2f}"
            crossed = self.crossed_sentences / (self.sentences - self.unparsed)
            rows["no crossing"] = f"{100 - 100 * crossed:.2f}"
        return "\n".join(f"{name:<17}{value:>7}" for name, value in rows.items())
