"""Slow, list-based references for the jitted code. They share no code with it."""

from dataclasses import dataclass

import numpy as np

PLACEHOLDER, FREE = -1, -1


def lcs_edits(canvas, target):
    """Deletions, counts and missing target positions, walking back through an edit-distance table."""
    cost = [[i + j for j in range(len(target) + 1)] for i in range(len(canvas) + 1)]
    for i, a in enumerate(canvas, 1):
        for j, b in enumerate(target, 1):
            cost[i][j] = min(cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + 2 * (a != b))
    delete, counts, missing = [False] * len(canvas), [0] * len(canvas), [False] * len(target)
    i, j, pending = len(canvas), len(target), 0
    while i or j:
        if j and cost[i][j - 1] < cost[i][j]:
            j, pending = j - 1, pending + 1
            missing[j] = True
        elif i and cost[i - 1][j] < cost[i][j]:
            i -= 1
            delete[i] = True
        else:
            i, j = i - 1, j - 1
            counts[i], pending = pending, 0
    return delete, counts, missing


@dataclass
class Refined:
    tokens: list
    marks: list
    rounds: int
    limit: int


def refine(heads, model, traits, source, terms, settings):
    """Three passes a round for one sentence. `heads(source, tokens)` gives the three heads' logits."""
    symbols = model.symbols
    canvas = [
        (symbols.begin, FREE),
        *((t, i) for i, term in enumerate(terms) for t in term),
        (symbols.end, FREE),
    ]
    limit = max(10, 2 * len(source)) + len(canvas) - 2
    rounds = 0
    while rounds < settings.max_rounds:
        before, rounds = [token for token, _ in canvas], rounds + 1
        canvas = _delete(canvas, heads(source, before)[0], traits, settings)
        canvas = _insert(
            canvas, heads(source, [token for token, _ in canvas])[1], limit, settings, model.tag_pair
        )
        canvas = _fill(canvas, heads(source, [token for token, _ in canvas])[2], traits)
        if [token for token, _ in canvas] == before:
            break
    return Refined([token for token, _ in canvas], [mark for _, mark in canvas], rounds, limit)


def proofread(heads, model, traits, source, terms, settings):
    """`refine` with one pass a round. A slot's piece is the word head's choice for the token after it."""
    canvas = [(t, i) for i, term in enumerate(terms) for t in term]
    limit, rounds = max(10, 2 * len(source)) + len(canvas), 0
    canvas = [(model.symbols.begin, FREE), *canvas, (model.symbols.end, FREE)]
    earlier = []
    while rounds < settings.max_rounds and canvas not in earlier[-4:]:
        earlier.append(canvas)
        before, rounds = [token for token, _ in canvas], rounds + 1
        deletion, insertion, word, certain = heads(source, before)
        for i in range(1, len(canvas)):
            if certain.right[i]:
                deletion[i], insertion[i - 1, :2] = (1, 0), (99, 0)
            elif certain.surplus[i]:
                deletion[i] = 0, 1
            elif certain.missing[i]:
                goes = deletion[i, 1] > deletion[i, 0] and canvas[i][1] == FREE and i < len(canvas) - 1
                insertion[i - 1, :2] = insertion[i - 1, :2] if goes else (0, 99)
        own = [*source, *(token for term in terms for token in term)]
        word = np.where(model.unlisted & ~np.isin(np.arange(word.shape[1]), own), -np.inf, word)
        offered = [
            _fill([canvas[i], (PLACEHOLDER, FREE), canvas[i + 1]], [None, word[i + 1]], traits)[1]
            for i in range(len(canvas) - 1)
        ]
        canvas, deletion = _relocked(canvas, deletion, traits)
        kept = _kept(canvas, deletion, traits, settings)
        opened = _insert([canvas[i] for i in kept], insertion[kept, :2], limit, settings, model.tag_pair)
        places, place, canvas = iter(kept), 0, []
        for cell in opened:
            place = place if cell[0] == PLACEHOLDER else next(places)
            canvas.append(offered[place] if cell[0] == PLACEHOLDER else cell)
        canvas = _delete(canvas, np.zeros((len(canvas), 2)), traits, settings)
        if [token for token, _ in canvas] == before:
            break
    return Refined([token for token, _ in canvas], [mark for _, mark in canvas], rounds, limit)


def _relocked(canvas, logits, traits):
    """Also the logits, changed so that all of a term that has passed its lock on is deleted."""
    tokens, marks = map(list, zip(*canvas, strict=True))
    wanted = logits[:, 1] > logits[:, 0]

    def is_edge(i):
        return not traits.joins_right[tokens[i - 1]] and not traits.joins_left[tokens[i]]

    for mark in dict.fromkeys(own for own in marks if own != FREE):
        old = [i for i, own in enumerate(marks) if own == mark]
        is_split = old[-1] - old[0] >= len(old)
        if is_split or not wanted[old[0]] or traits.stand_in[[tokens[i] for i in old]].any():
            continue
        for start in range(1, len(canvas) - len(old)):
            new = range(start, start + len(old))
            is_copy = [canvas[i] for i in new] == [(tokens[i], FREE) for i in old]
            if is_copy and not wanted[new].any() and is_edge(start) and is_edge(new.stop):
                moved = [mark if i in new else FREE if i in old else own for i, own in enumerate(marks)]
                logits = np.array([[0, 1] if i in old else own for i, own in enumerate(logits)])
                return list(zip(tokens, moved, strict=True)), logits
    return canvas, logits


def _delete(canvas, logits, traits, settings):
    return [canvas[i] for i in _kept(canvas, logits, traits, settings)]


def _kept(canvas, logits, traits, settings):
    kept = [
        i
        for i, (token, mark) in enumerate(canvas)
        if i in (0, len(canvas) - 1)
        or (mark != FREE and (settings.ban_deletion or traits.stand_in[token]))
        or logits[i][1] <= logits[i][0]
    ]

    def fusing(step, joins):
        """Positions in an unbroken run of joining pieces that starts beside a term."""
        found, beside_term = set(), False
        for i in range(1, len(kept) - 1)[::step]:
            token, mark = canvas[kept[i]]
            if mark == FREE and joins[token] and beside_term:
                found.add(i)
            else:
                beside_term = mark != FREE
        return found

    doomed = fusing(1, traits.joins_left) | fusing(-1, traits.joins_right)
    return [cell for i, cell in enumerate(kept) if i not in doomed]


def _insert(canvas, logits, limit, settings, tag_pair):
    grown, room = [], limit - len(canvas)
    for i, (token, mark) in enumerate(canvas[:-1]):
        scores = np.array(logits[i], np.float64)
        scores[0] -= settings.empty_penalty
        count = int(scores.argmax())
        if settings.length_quantile:
            weights = np.exp(scores - scores.max())
            count = int(np.searchsorted(np.cumsum(weights / weights.sum()), settings.length_quantile))
        if (token, canvas[i + 1][0]) == tag_pair and canvas[i + 1][1] != mark:
            count = max(count, 1)
        if settings.ban_insertion and mark != FREE and canvas[i + 1][1] == mark:
            count = 0
        count = min(count, room)
        room -= count
        grown += [(token, mark)] + [(PLACEHOLDER, FREE)] * count
    return [*grown, canvas[-1]]


def _fill(canvas, logits, traits):
    filled = list(canvas)
    for i, (token, _) in enumerate(canvas):
        if token == PLACEHOLDER:
            barred = traits.barred.copy()
            if canvas[i - 1][1] != FREE:
                barred |= traits.joins_left
            if canvas[i + 1][1] != FREE:
                barred |= traits.joins_right
            filled[i] = (int(np.where(barred, -np.inf, logits[i]).argmax()), FREE)
    return filled
