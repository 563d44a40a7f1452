"""Small treebanks, written for these tests."""

import random

from pcfgc import Tree

SHIPPED = """\
*x* A header, with (unbalanced brackets *x*

( (S
    (NP-SBJ-1 (DT The) (NN dog) )
    (VP (VBD wanted)
      (S (NP-SBJ (-NONE- *-1) )
        (VP (TO to) (VP (VB sleep) ))))
    (. .) ))

((S (NP-SBJ=2 (NNS cats)) (VP (VBD saw) (NP (DT a) (JJ big) (JJ old) (NN bird))
   (PRN (-LRB- -LRB-) (ADVP (RB twice)) (-RRB- -RRB-))) (. .)))
"""

CLEANED = [
    "(ROOT (S (NP (DT The) (NN dog)) (VP (VBD wanted) (S (VP (TO to) (VP (VB sleep))))) (. .)))",
    "(ROOT (S (NP (NNS cats)) (VP (VBD saw) (NP (DT a) (JJ big) (JJ old) (NN bird)) "
    "(PRN (-LRB- -LRB-) (ADVP (RB twice)) (-RRB- -RRB-))) (. .)))",
]


def random_trees(seed, count=8):
    """Trees with all that is awkward: several roots, unary chains, words beside phrases, labels
    that are both tag and phrase, and labels and words that need quotes or look like made-up names.
    """
    rng = random.Random(seed)
    labels = rng.sample(["S", "A", "B", "A^S", "@A", "ε", "``", "#", "Ж", "ROOT", "@pieces"], 4)
    words = rng.sample(["a", "b", "Bob", '"', "\\", "<unk>", "é", "猫", "1/2", "#", "ε"], 5)

    def grow(depth):
        if not depth or rng.random() < 0.3:
            return Tree(rng.choice(labels), (rng.choice(words),))
        width = rng.randint(1, 4)
        children = [
            rng.choice(words) if width > 1 and rng.random() < 0.1 else grow(depth - 1)
            for _ in range(width)
        ]
        return Tree(rng.choice(labels), tuple(children))

    return [grow(2) for _ in range(count)]
