"""Files of tours: what each means, by the format's definition, and why some are refused."""

import itertools
import math
import random
from pathlib import Path

import pytest

from pipeline.errors import InputError
from pipeline.files.reading import Reading
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.tsp.domain import TspDomain
from tests.files import helpers

SAMPLES = Path(__file__).parent / "tours"
POINTS = (
    "NAME : t\nTYPE : TSP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\n"
    "NODE_COORD_SECTION\n1 0 0\n3 0 4e1\n2 3.5 0\nEOF\n"
)
MATRIX = (
    "TYPE: TSP (A. Author)\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
    "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n-1 1 2\n1 -1 3\n2 3 -1\n"
)
DISPLAY = "DISPLAY_DATA_SECTION\n1 0 0\n2 5 5\n3 9 0\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "input.tsp").write_bytes(text.encode())
        domain, state = helpers.tour(tmp_path / "input.tsp")
        return domain, state

    return read


def distances(domain, state):
    return domain.instance(state).problem.distances.tolist()


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("GEO.tsp", 697),
        ("ATT.tsp", 94),
        ("CEIL_2D.tsp", 293),
        ("FULL_MATRIX.tsp", 14),
        ("UPPER_ROW.tsp", 14),
        ("LOWER_DIAG_ROW.tsp", 14),
        ("count_then_points.txt", 14),
        ("asymmetric.atsp", 10),
    ],
)
def test_samples_have_their_known_optima(name, optimum):
    domain, state = helpers.tour(SAMPLES / f"tour_{name}")
    tours = (f"1 {' '.join(order)} 1" for order in itertools.permutations("234"))
    assert min(map(domain.instance(state).replay, tours)) == optimum
    assert domain.parse_state(state) == state


@pytest.mark.parametrize(
    ("metric", "a", "b", "distance"),
    [
        ("EUC_2D", "0 0", "1.5 2", 3),
        ("EUC_3D", "1 1 1", "3 4 7", 7),
        ("MAN_2D", "0 0", "1.3 -2.3", 4),
        ("MAN_3D", "0 0 0", "1 2 -3.5", 7),
        ("MAX_2D", "0 0", "2.4 -4.5", 5),
        ("MAX_3D", "0 0 0", "1 2 9.4", 9),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("CEIL_2D", "0 0", "3 4", 5),
        ("ATT", "0 0", "30 10", 10),
        ("ATT", "0 0", "30 11", 11),
        # A degree of a great circle is 111.32 km, and these are 30 minutes either side of 0.
        ("GEO", "-0.30 7", "0.30 7", 112),
        ("GEO", "0 -1.30", "0 1.30", 334),
        ("GEO", "5 5", "5 5", 1),
    ],
)
def test_metrics_worked_by_hand(read, metric, a, b, distance):
    text = f"DIMENSION: 3\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1 {a}\n2 {b}\n3 {b}\n"
    assert distances(*read(text))[0] == [0, distance, distance]


@pytest.mark.parametrize("order", ["ROW", "COL"])
@pytest.mark.parametrize("diagonal", ["", "_DIAG"])
@pytest.mark.parametrize("half", ["UPPER", "LOWER"])
def test_each_triangle_reads_back_however_its_lines_wrap(read, half, diagonal, order):
    draw, size = random.Random(half + diagonal + order), 6
    matrix = [[0] * size for _ in range(size)]
    for a, b in itertools.combinations(range(size), 2):
        matrix[a][b] = matrix[b][a] = draw.randrange(1000)
    cells = itertools.product(range(size), repeat=2)
    numbers = "".join(
        f"{matrix[row][column]}" + draw.choice([" ", "\t", "\n", " \n  "])
        for row, column in (cell if order == "ROW" else cell[::-1] for cell in cells)
        if (diagonal if row == column else (row < column) == (half == "UPPER"))
    )
    header = f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: "
    text = f"{header}{half}{diagonal}_{order}\nEDGE_WEIGHT_SECTION\n{numbers}"
    assert distances(*read(text)) == matrix


@pytest.mark.parametrize(
    "text",
    [
        POINTS,
        "\ufeff" + POINTS.replace("\n", "\r\n"),
        POINTS.replace("\n", "\n\n,,\n").lower(),
        f"# by me\nHomework\n\nCOMMENT: 1\nCOMMENT: 2\n{POINTS}# the end",
        POINTS.replace(" ", ";").replace("3.5", "3,5").replace("EOF", DISPLAY),
    ],
)
def test_euc_2d_keeps_the_state_and_the_definition_of_stored_datasets(read, text):
    domain, state = read(text)
    assert state == "0,0 3.5,0 0,40"
    assert domain.dumps() == '{"domain": "tsp", "cities": 3, "rounded": true}'


def test_the_report_names_the_metric_that_a_state_leaves_out(tmp_path):
    (tmp_path / "t.tsp").write_text(POINTS)
    helpers.tour(tmp_path / "t.tsp", reading := Reading())
    assert reading.summary() == ["read t.tsp: 3 cities; TSPLIB, EUC_2D distances"]


def test_the_report_calls_a_count_a_count(write):
    helpers.tour(write("3\n0 0\n3 0\n0 4\n"), reading := Reading())
    assert reading.summary()[0].endswith("passed over 1 count line")


def test_rounded_and_unrounded_distances_do_not_share_a_dataset(write):
    paths = [write(POINTS, "a.tsp"), write("0 0\n3 0\n0 4\n", "b.txt")]
    with pytest.raises(
        InputError, match=r"b\.txt: the file is for 3 cities, not 3 cities, rounded"
    ):
        list(TspDomain.read(ProblemOptions(), paths, {})[1])


@pytest.mark.parametrize("display", ["", DISPLAY, DISPLAY.replace("DISPLAY_DATA", "NODE_COORD")])
def test_the_diagonal_and_the_display_do_not_change_a_matrix(read, display):
    assert read(MATRIX + display)[1] == "EXPLICIT: 0,1,2 1,0,3 2,3,0"


@pytest.mark.parametrize(
    "text",
    [
        "1 0\n2 1.5\n3 4\n",
        "3\n1,0\n2, 1.5\n3,4\n",
        "1 1 0\n2 2 1.5\n3 3 4\n",
        "name;y;x\nA;0;1\nNew York;1,5;2\nC;4;3\n",
        '[{"x": 1, "y": 0}, {"x": 2, "y": 1.5}, {"x": 3, "y": 4}]',
        ",x,y\n0,1,0\n1,2,1.5\n2,3,4\n",
    ],
)
def test_plain_points_are_not_rounded(read, text):
    domain, state = read(text)
    assert state == "1,0 2,1.5 3,4"
    assert distances(domain, state)[0][1] == pytest.approx(math.hypot(1, 1.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POINTS.replace("TSP", "CVRP"), "line 2: TYPE CVRP is for routing vehicles"),
        (POINTS.replace("TSP", "TOUR"), "line 2: TYPE TOUR is a solution"),
        (POINTS.replace("EUC_2D", "XRAY1"), "line 4: .* needs code that the file does not hold"),
        (POINTS.replace("EUC_2D", "EUC"), "line 4: EDGE_WEIGHT_TYPE is EUC_2D, .* not 'EUC'"),
        (POINTS.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "line 9: .* forces edges"),
        (POINTS.replace("EOF", "SALESMEN: 2"), "line 9: 'SALESMEN' is not"),
        ("SALESMEN: 2\n" + POINTS, "line 1: 'SALESMEN' is not"),
        (POINTS.replace("EOF", "EDGE_WEIGHT_SECTION\n1 2 3"), "both EUC_2D and EDGE_WEIGHT_SEC"),
        (POINTS.replace("EOF", "DIMENSION: 4"), "line 9: DIMENSION is given twice"),
        (POINTS.replace(": 3", ": 4"), "DIMENSION is 4, but NODE_COORD_SECTION has 3 cities"),
        (POINTS.replace("EOF", "4 1 1"), "line 9: DIMENSION numbers the cities 1 to 3, not 4"),
        (POINTS.replace("EOF", "2 1 1"), "line 9: city 2 is given twice"),
        (POINTS.replace("1 0 0", "1 0 0 0"), "line 6: expected a city's number and 2 coordinates"),
        (POINTS.replace(": 3", ": 85900"), "3 to 2000 cities, not 85900"),
        (POINTS.replace("DIMENSION : 3\n", ""), "the line DIMENSION is missing"),
        (POINTS.replace("NODE_COORD_SECTION\n", ""), "line 5: these numbers are not in a"),
        (POINTS + POINTS, "line 10: the file goes on after EOF"),
        (MATRIX.replace("FULL_MATRIX", "UPPER_ROW"), "has 9 numbers, but UPPER_ROW .* needs 3"),
        (MATRIX.replace("2 3 -1", "2 4 -1"), "city 2 to 3 is 3 and the way back is 4.*ATSP"),
        (MATRIX.replace(" 2\n", " -2\n"), "from city 1 to 3 is -2, but must be from 0"),
        (MATRIX.replace(" 2\n", " 2O\n"), "line 6: '2O' is not a number"),
        (MATRIX.replace("2", "0.12345678901234567"), "too many decimal places"),
        (MATRIX.replace(": 3", ": 1032"), "3 to 700 cities, not 1032"),
        (MATRIX + DISPLAY[:-6], "DIMENSION is 3, but DISPLAY_DATA_SECTION has 2"),
        ("4\n0 0\n1 1\n2 5\n", "line 1: the count is 4, but 3 points follow"),
        ("0 1 2\n1 0 3\n2 3 0\n", "'x' and 'y' could be column 1, column 2 or column 3"),
        ("city,x,y\nA,0,0\nB,3,0\nC,0,6\nTotal:,3,6\n", "line 5: this could be a row or totals"),
        ("city,x,y\nA,0,0\nB,3,0\nC,0,6\nMean,1,2\n", "line 5: this could be a row or totals"),
        ("0,1\n0,0\n3,0\n0,4\n", "line 1: this could number the columns"),
        ("city,lat,lon\nA,0,0\nB,1,1\nC,2,5\n", "latitudes or a third axis need a TSPLIB"),
        (",A,B,C\nA,0,3,4\nB,3,0,5\nC,4,5,0\n", "a matrix of distances needs a TSPLIB file"),
        ("lat,lon\n0,0\n1,1\n2,5\n", "latitudes or a third axis need a TSPLIB file"),
    ],
)
def test_refusals_give_the_true_cause(read, text, message):
    with pytest.raises(InputError, match=rf"input\.tsp.*{message}"):
        read(text)
