"""Random small definitions, and their distances by plain breadth-first search."""

from math import factorial, prod

from hypothesis import strategies as st

from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet


def played(definition, state, move):
    """The rule of a move, on a tuple."""
    sets = [pieces for pieces in definition.sets for _ in range(pieces.size)]
    child = []
    for pieces, source, added in zip(sets, move.sources, move.twists, strict=True):
        kind, twist = divmod(state[source], pieces.twists)
        twist = 0 if kind in pieces.untwistable else (twist + added) % pieces.twists
        child.append(kind * pieces.twists + twist)
    return tuple(child)


def undone(sets, move):
    twists_at = [pieces.twists for pieces in sets for _ in range(pieces.size)]
    sources = [move.sources.index(place) for place in range(len(twists_at))]
    twists = [-move.twists[source] % twists_at[source] for source in sources]
    return Move(move.name + "'", tuple(sources), tuple(twists))


def distances(definition, deepest=None):
    """For each state that can reach a goal, as a tuple, the fewest moves that take it there."""
    goals = [definition.goal]
    for goal in goals:
        goals += {played(definition, goal, move) for move in definition.free_moves} - set(goals)
    backward = [undone(definition.sets, move) for move in definition.moves]
    found, queue = dict.fromkeys(goals, 0), list(goals)
    for state in queue:
        if found[state] == deepest:
            break
        for move in backward:
            if (parent := played(definition, state, move)) not in found:
                found[parent] = found[state] + 1
                queue.append(parent)
    return found


@st.composite
def definitions(draw, most_states=2000, several_goals=True):
    """With twists, identical pieces, ignored twists, one-way moves, several sets and symmetry.

    A move may also do nothing, or do the same as another.
    """
    rng = draw(st.randoms(use_true_random=True))
    sets, goal = _pieces(rng, most_states)
    moves = [any_move(rng, sets) for _ in range(rng.randint(1, 3))]
    free_moves = rotations = ()
    if rng.random() < 0.6:
        turn, sign = any_move(rng, sets), rng.choice([1, 1, -1])
        closed = closed_under(sets, moves[:2], turn, sign)
        if len(closed) <= 8:
            moves = closed
            if several_goals and sign == 1 and rng.random() < 0.3:
                free_moves = (turn,)
        rotations = (turn,) * rng.randint(0, 1)  # which may be no symmetry at all
    if rng.random() < 0.6:
        inverses = [undone(sets, move) for move in moves]
        moves += [move for move in inverses if move[1:] not in {each[1:] for each in moves}]
    named = tuple(move._replace(name=f"m{number}") for number, move in enumerate(moves))
    return Definition(sets, goal, named, free_moves, rotations)


def _pieces(rng, most_states):
    while True:
        shapes = [
            (rng.randint(2, 7), rng.choice([1, 1, 2, 3, 4]))
            for _ in range(rng.choice([1, 1, 2, 3]))
        ]
        if prod(factorial(size) * twists**size for size, twists in shapes) <= most_states:
            break
    sets, goal, is_plain = [], [], rng.random() < 0.5
    for number, (size, twists) in enumerate(shapes):
        first = rng.randint(0, 1)
        kinds = rng.sample(range(first, first + size), size)
        if not is_plain and rng.random() < 0.7:
            kinds = rng.choices(kinds, k=size)
        can_ignore = twists > 1 and not is_plain
        ignored = tuple(kind for kind in sorted(set(kinds)) if can_ignore and rng.random() < 0.3)
        spread = rng.choice([1, 1, twists])
        goal += [kind * twists + rng.randrange(spread) * (kind not in ignored) for kind in kinds]
        sets.append(PieceSet(f"S{number}", size, twists, ignored))
    return tuple(sets), tuple(goal)


def any_move(rng, sets):
    sources, twists = [], []
    for pieces in sets:
        places = range(len(sources), len(sources) + pieces.size)
        moved = rng.sample(places, rng.randint(2, pieces.size))
        source_of = dict(zip(moved, moved[1:] + moved[:1], strict=True))
        if rng.random() < 0.4:
            source_of = dict(zip(places, rng.sample(places, pieces.size), strict=True))
        sources += [source_of.get(place, place) for place in places]
        twists += [rng.randrange(pieces.twists) * (place in moved) for place in places]
    return Move("move", tuple(sources), tuple(twists))


def closed_under(sets, moves, turn, sign):
    """The moves and all their conjugates by a turn, which is a reflection if the sign is -1."""
    twists_at = [pieces.twists for pieces in sets for _ in range(pieces.size)]
    found = list(moves)
    for move in found:
        sources = [turn.sources.index(move.sources[source]) for source in turn.sources]
        twists = [
            (sign * move.twists[source] + turn.twists[place] - turn.twists[sources[place]])
            % twists_at[place]
            for place, source in enumerate(turn.sources)
        ]
        if (image := Move("move", tuple(sources), tuple(twists))) not in found:
            found.append(image)
    return found
