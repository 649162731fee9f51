"""Tables and the tuned solver, with every speed-up on, agree with plain breadth-first search."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import InputError, StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.search.domains.permutation.domain import PermutationDomain
from pipeline.search.domains.permutation.patterns.lookups import Tables
from pipeline.search.domains.permutation.patterns.pattern import Pattern
from pipeline.search.domains.permutation.patterns.pieces import parse_pieces, write_pieces
from pipeline.search.domains.permutation.patterns.points import points_of
from pipeline.search.domains.permutation.patterns.sweep import Sweeps
from pipeline.search.domains.permutation.puzzles import Puzzle
from pipeline.search.domains.permutation.tuned import solver as tuned
from pipeline.search.domains.permutation.tuned.pruning import FORBIDDEN, automaton_of
from pipeline.search.domains.permutation.twisty import Twisty
from pipeline.search.domains.registry import make_domain
from pipeline.search.methods import Method
from pipeline.search.outcome import SHARES, solve_each
from pipeline.search.pieces import solve_on_threads
from pipeline.search.solver import Searcher
from pipeline.search.tables import Unattended, Workload
from pipeline.tables import construction
from pipeline.tables.construction import Site
from tests.search.domains.permutation.support import definitions, distances, played


def domain_of(definition):
    return PermutationDomain(Puzzle("random@0", definition, Twisty(definition, ())))


def loaded(domain, *groups):
    chosen = domain.pattern_databases().named(groups, completed=not groups)
    return Tables(domain.definition, {table: table.build(Unattended()) for table in chosen.own})


def any_pieces(definition, rng):
    teams = points_of(definition).teams
    kinds = sorted({team[:2] for team in teams})
    chosen = {kind: rng.random() < 0.3 for kind in rng.sample(kinds, rng.randint(1, len(kinds)))}
    own = [t._replace(twists=1) if chosen[t[:2]] else t for t in teams if t[:2] in chosen]
    return write_pieces(definition, own)


def replayed(domain, state, solution):
    for move in domain.space.read_moves(solution):
        state = played(domain.definition, state, domain.definition.moves[move])
    return state


@given(definitions(), st.randoms(use_true_random=True))
def test_labels_are_the_true_distances(definition, rng):
    domain, truth = domain_of(definition), distances(definition)
    tables = loaded(domain, *(any_pieces(definition, rng) for _ in range(rng.randint(1, 2))))
    states = np.array(list(truth), np.uint8)
    assert (tables.estimates(states) <= list(truth.values())).all()

    near = [state for state, distance in truth.items() if distance <= 11]
    chosen = rng.sample(near, min(len(near), 40))
    texts = domain.space.write(np.array(chosen, np.uint8))
    outcomes = solve_each(tuned.PermutationSolver(domain.space, tables), texts)
    assert [(o.status, o.cost) for o in outcomes] == [("optimal", truth[s]) for s in chosen]
    assert {
        truth[replayed(domain, s, o.solution)] for s, o in zip(chosen, outcomes, strict=True)
    } == {0}


def test_each_table_gives_the_distance_of_its_own_pieces():
    domain, groups = make_domain(ProblemOptions(puzzle="topspin-6-4")), [(1, 2, 4), (5, 6)]
    truth, columns = distances(domain.definition), []
    for pieces in groups:
        blurred = [tuple(piece * (piece in pieces) for piece in state) for state in truth]
        nearest = dict(reversed(list(zip(blurred, truth.values(), strict=True))))
        columns.append([nearest[state] for state in blurred])
    found = loaded(domain, "1,2,4", "5-6").per_table(np.array(list(truth), np.uint8))
    assert found.T.tolist() == columns


@given(definitions())
def test_the_default_for_a_small_space_is_exact(definition):
    domain, truth = domain_of(definition), distances(definition)
    [table] = next(domain.pattern_databases().defaults(Workload())).own
    tables = Tables(definition, {table: table.build(Unattended())})
    assert tables.estimates(np.array(list(truth), np.uint8)).tolist() == list(truth.values())
    assert PermutationDomain.table_named(table.name, table.header()) == table


@given(definitions(most_states=200))
def test_pruning_keeps_a_shortest_path_to_every_state(definition):
    following = automaton_of(points_of(definition))
    goal = definition.goal
    reached = {True: {goal: 0}, False: {goal: 0}}
    for prunes, found in reached.items():
        layer = seen = {(goal, 0)}
        for depth in itertools.takewhile(lambda _: layer, itertools.count(1)):  # noqa: B023
            layer = {
                (played(definition, state, move), following[history, number] * prunes)
                for state, history in layer
                for number, move in enumerate(definition.moves)
                if not prunes or following[history, number] != FORBIDDEN
            } - seen
            seen = seen | layer
            found.update({state: depth for state, _ in layer if state not in found})
    assert reached[True] == reached[False]


def test_commuting_moves_are_tried_in_one_order():
    following = automaton_of(points_of(make_domain(ProblemOptions("topspin-12-4")).definition))
    pairs = following[following[0]] != FORBIDDEN
    assert pairs.sum() == 12 * 6 + 12 * 5 // 2


@pytest.fixture(scope="module")
def ring():
    domain = make_domain(ProblemOptions("topspin-10-4"))
    return domain, loaded(domain, "1-3"), domain.sample(1, 0, 4)


def test_one_table_is_read_through_rotations_and_on_the_inverse(ring):
    assert len(ring[1].direct.addresses) == 10
    assert len(ring[1].every.addresses) == 20


def test_one_way_moves_rule_out_the_inverse():
    turn, swap = Move("turn", (1, 2, 3, 0), (0,) * 4), Move("swap", (1, 0, 2, 3), (0,) * 4)
    domain = domain_of(Definition((PieceSet("A", 4),), (0, 1, 2, 3), (turn, swap)))
    assert len(loaded(domain, "0-1").every.addresses) == 1


def test_pieces_of_an_iteration_give_the_same_labels(ring, monkeypatch):
    domain, tables, states = ring
    whole = solve_each(tuned.PermutationSolver(domain.space, tables), states)
    monkeypatch.setattr(tuned.PermutationSolver, "hard_nodes", 500)

    def make():
        return tuned.PermutationSolver(domain.space, tables, hands_over=True)

    batch = make().batch(states, [0] * len(states), Limits())
    batch.run(StopFlag())
    assert [share for piece in batch.handover.pieces for share in piece] == list(range(SHARES))
    divided = [solve_on_threads(make, state, 0, Limits(), 2) for state in states]
    assert [outcome.cost for outcome in divided] == [outcome.cost for outcome in whole]


def test_the_generic_search_agrees(ring):
    domain, tables, states = ring
    generic = solve_each(Searcher(domain, Method("astar", "pdb"), tables), states[:2])
    own = solve_each(tuned.PermutationSolver(domain.space, tables), states[:2])
    assert [outcome.cost for outcome in generic] == [outcome.cost for outcome in own]


def test_limits_leave_a_true_bound(ring):
    domain, tables, [state, *_] = ring
    solver = tuned.PermutationSolver(domain.space, tables)
    [full] = solve_each(solver, [state])
    [few] = solve_each(solver, [state], Limits(max_nodes=50))
    [cheap] = solve_each(solver, [state], Limits(max_cost=full.cost - 1))
    assert (few.status, few.limit, few.generated) == ("limit", "nodes", 50)
    assert 0 < few.lower_bound <= full.cost
    assert (cheap.limit, cheap.lower_bound) == ("cost", full.cost)
    assert solve_each(solver, [state], bounds=[full.cost])[0].cost == full.cost
    assert solve_each(solver, ["2 1 3 4 5 6 7 8 9 10"])[0].status == "unsolvable"


def test_distances_past_a_byte_stay_right():
    turn = Move("turn", (0, 1), (1, 1))
    domain = domain_of(Definition((PieceSet("A", 1, 17), PieceSet("B", 1, 19)), (0, 0), (turn,)))
    solver = tuned.PermutationSolver(domain.space, loaded(domain))
    assert solve_each(solver, domain.space.write(np.ones((1, 2), np.uint8)))[0].cost == 17 * 19 - 1


def test_an_orbit_too_wide_for_a_word_has_tables_too():
    domain = make_domain(ProblemOptions("topspin-70-4"))
    state = domain.definition.goal
    for move in (3, 5, 40, 68):
        state = played(domain.definition, state, domain.definition.moves[move])
    solver = tuned.PermutationSolver(domain.space, loaded(domain))
    assert solve_each(solver, domain.space.write(np.array([state], np.uint8)))[0].cost == 4


def test_verification_finds_any_wrong_entry(ring):
    definition = ring[0].definition
    pattern = Pattern("ring", definition, parse_pieces(definition, "1-3"))
    sweeps, table = Sweeps(points_of(definition), pattern.teams), pattern.build(Unattended())
    rng = random.Random(0)
    for index in [*sweeps.goals, *rng.sample(range(len(table)), 50)]:
        for value in {0, 1, int(table[index]) + 1, 255} - {table[index]}:
            spoilt = table.copy()
            spoilt[index] = value
            assert sweeps.count_wrong(spoilt, range(len(table)))


def test_a_build_goes_on_from_its_checkpoint(ring, tmp_path, monkeypatch):
    monkeypatch.setattr(construction, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(construction, "_WORK_PER_CHECKPOINT", 0)
    definition, stop, shares = ring[0].definition, StopFlag(), []
    pattern = Pattern("ring", definition, parse_pieces(definition, "1-4"))
    with ThreadPoolExecutor(2) as pool:
        with pytest.raises(StoppedError):
            pattern.build(
                Site(pattern, tmp_path / "c", pool, stop, lambda s: s > 0.1 and stop.set())
            )
        table = pattern.build(Site(pattern, tmp_path / "c", pool, StopFlag(), shares.append))
    assert shares[0] > 0.1
    assert (table == pattern.build(Unattended())).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1-11", "no piece 11"), ("x", "cannot read"), ("EDGE:1", "put the set"), ("", "cannot read")],
)
def test_pieces_that_cannot_be_are_refused(ring, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_pieces(ring[0].definition, text)
