import random

from pcfgc import Tree


def random_tree(seed, labels=("S", "NP", "Determiner", "x"), words=("a", "it", "telescope")):
    rng = random.Random(seed)

    def grow(depth):
        size = rng.choice([0, 1, 1, 2, 2, 3, 4]) if depth else rng.choice([1, 2, 3])
        children = (
            grow(depth + 1) if rng.random() > depth / 5 else rng.choice(words) for _ in range(size)
        )
        return Tree(rng.choice(labels), tuple(children))

    return grow(0)
