"""Today's ways of computing the utility. The tests also use `per_pair` as their oracle."""

from functools import cache

import fastchrf
import numpy as np
import sacrebleu


def exact(hypothesis, reference):
    return float(hypothesis == reference)


def chrf(hypothesis, reference):
    return sacrebleu.sentence_chrf(hypothesis, [reference]).score / 100


def memo(similarity):
    return cache(similarity)


def components(table):
    """Each element is a tuple of strings."""
    rows, columns, cells = ((), (), ()) if table.is_empty else (table.rows, table.columns, table.cells)
    if table.kind == "record":
        return [[(row,) for row in rows], [(row, value) for row, _, value in cells]]
    return [[(row,) for row in rows], [(column,) for column in columns], list(cells)]


def f_score(precision, recall, beta):
    return (
        (1 + beta**2) * precision * recall / (beta**2 * precision + recall) if precision and recall else 0.0
    )


def per_pair(hypothesis, reference, similarity, beta=1.0):
    """Equations 4 to 6 of TableMBR, for one pair of tables."""
    scores = []
    for own, other in zip(components(hypothesis), components(reference), strict=True):
        if not own or not other:
            scores.append(float(not own and not other))
            continue
        matrix = []
        for h in own:
            matrix.append(line := [])
            for r in other:
                product = 1.0
                for left, right in zip(h, r, strict=True):
                    product *= similarity(left, right)
                line.append(product)
        precision = sum(map(max, matrix)) / len(own)
        recall = sum(map(max, zip(*matrix, strict=True))) / len(other)
        scores.append(f_score(precision, recall, beta))
    return sum(scores) / len(scores)


def per_pair_expected(tables, similarity, beta=1.0):
    return np.array([sum(per_pair(h, r, similarity, beta) for r in tables) / len(tables) for h in tables])


def strong_expected(tables):
    """fastchrf once for the pool, then NumPy for each pair of tables."""
    parts = [components(table) for table in tables]
    strings = list(
        dict.fromkeys(text for part in parts for found in part for element in found for text in element)
    )
    ids = {text: number for number, text in enumerate(strings)}
    bare = ["".join(text.split()) for text in strings]
    matrix = np.array(fastchrf.pairwise_chrf([bare], [bare])[0]) / 100
    coded = [
        [np.array([[ids[text] for text in element] for element in found]).T for found in part]
        for part in parts
    ]
    expected = np.zeros(len(tables))
    for index, hypothesis in enumerate(coded):
        for reference in coded:
            for own, other in zip(hypothesis, reference, strict=True):
                if not own.size or not other.size:
                    expected[index] += not own.size and not other.size
                    continue
                product = matrix[own[0][:, None], other[0]]
                for left, right in zip(own[1:], other[1:], strict=True):
                    product *= matrix[left[:, None], right]
                expected[index] += f_score(product.max(axis=1).mean(), product.max(axis=0).mean(), 1.0)
    return expected / len(tables) / len(coded[0])
