"""Why a form is the right one, in a learner's words, read from the tree of the repair."""

from pcfgc.plugin import Change, Tree
from pcfgc_english.neighbours import BEING, DO, HAVE, MODALS, full_form
from pcfgc_english.word_changes import DETERMINER, NOUN_NUMBER, PRONOUN, VERB_FORM

_SUBJECTS = {
    "sg": "the subject is singular",
    "pl": "the subject is plural",
    "first": 'the subject is "I"',
}
_NOUNS = {"sg": "singular", "pl": "plural", "mass": "uncountable"}
_AUXILIARIES = BEING | DO | HAVE | MODALS | {"to"}


def reason_for(change: Change, tree: Tree, place: int) -> str:
    """A change's own reason is kept, unless the tree can tell more."""
    if change.reason not in (VERB_FORM, NOUN_NUMBER, DETERMINER, PRONOUN):
        return change.reason
    path, before = _path_to(tree, place)
    name, _, rest = path[-1].symbol.partition("{")
    value = rest.rstrip("}").rpartition(",")[2]
    if name in ("V", "Aux"):
        return _verb(value, path, before) or change.reason
    if name == "N" and value in _NOUNS:
        return _noun(value, path)
    if name == "Det" and value in _NOUNS:
        return f"the noun is {_NOUNS[value]}"
    if name == "Pronoun" and value in ("nom", "acc"):
        return f"the pronoun is {'the subject' if value == 'nom' else 'an object'}"
    return change.reason


def _verb(form: str, path: list[Tree], before: list[str]) -> str | None:
    if form in _SUBJECTS:
        if form == "pl" and [word.lower() for word in before[-1:]] == ["you"]:
            return 'the subject is "you"'
        is_existential = any(isinstance(c, Tree) and c.label == "There" for c in path[-2].children)
        if is_existential:
            return f'what follows "there" is {_NOUNS[form]}'
        return _SUBJECTS[form]
    kind = {"en": "the past participle", "ing": "the -ing form"}.get(form, "the plain form")
    words = [word.lower() for word in reversed(before[-4:])]
    leader = next((word for word in words if word in _AUXILIARIES), None)
    if form == "ing" and leader not in BEING:
        leader = next(iter(words), None)
    return f'"{full_form(leader)}" is followed by {kind}' if leader else None


def _noun(number: str, path: list[Tree]) -> str:
    for node in reversed(path[-3:-1]):
        if isinstance(first := node.children[0], Tree) and first.label == "Det":
            words = " ".join(first.leaves()).lower()
            words += " of" * (node.children[1:2] == ("of",))
            if words != "the":
                return f'"{words}" is followed by {"a plural" if number == "pl" else "a singular"}'
    if any(isinstance(child, Tree) and child.label == "Det" for child in path[-2].children):
        return f"the noun must be {_NOUNS[number]} to agree with the other words"
    if number == "pl":
        return "a noun that can be counted needs an article or the plural"
    return "the noun must be singular here"


def _path_to(tree: Tree, place: int) -> tuple[list[Tree], list[str]]:
    """The nodes above a token, from the root down, and the leaves before it."""
    path: list[Tree] = []
    before: list[str] = []
    for event in tree.events():
        if isinstance(event, Tree):
            path.append(event)
        elif event is None:
            path.pop()
        elif (place := place - getattr(event, "width", 1)) < 0:
            break
        else:
            before.append(event)
    return [tree, tree, *path], before
