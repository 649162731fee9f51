"""Knapsacks in their usual layouts."""

import pandas as pd
import pytest

from pipeline.errors import InputError
from tests.files.helpers import SAVED, instances

STATE = "11: 7/8 8/2.5"


def read(path, options=""):
    return instances(path, options, domain="knapsack")


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 11\n7 8\n8 2.5\n0 1\n", 8),
        ("11 2\n7.0 8\n8 2.50\n", None),
        ("11\n2\n7\t8\n8\t2.5\n", None),
        ("2\n1 7 8\n2 8 2.5\n11\n", None),
        ("# weight value\n2 11\n8 7\n2.5 8\n", None),
        ("# each line: id weight profit\n2\n1 8 7\n2 2.5 8\n11\n", None),
        ("2,11\nweight,value\n8,7\n2.5,8\n", None),
        ("Capacity: 11\nitem,weight,value\nrope,8,7\nlamp,2.5,8\n", None),
        ("profit,weight,capacity\n7,8,11\n8,2.5,\n", None),
    ],
)
def test_layouts_as_people_save_them(write, saved, text, expected):
    assert read(write(saved(text))) == [(STATE, expected, "input.txt")]


def test_options_give_what_the_file_leaves_out(write):
    options = "--capacity 11 --column weight=1 --column profit=2"
    assert read(write("8;7\n2,5;8\n"), options) == [(STATE, None, "input.txt")]


def test_pisingers_files_hold_many_with_their_optima(write):
    block = "knap_{}\nn 2\nc 11\nz {}\ntime 0.00\n1,7,8,1\n2,8,{},1\n-----\n\n"
    assert read(write(block.format(1, 15, 2) + block.format(2, 8, 4))) == [
        ("11: 7/8 8/2", 15, "knap_1"),
        ("11: 7/8 8/4", 8, "knap_2"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 11\n7 8\n", "line 1: expected 3 items, but found 1"),
        ("1 11\n7 8\n8 2\n", "line 1: expected 1 items, but found 2"),
        ("1 11\n-7 8\n", "line 2: the profit '-7' is not a number from 0"),
        ("2 11\n7 8\n8 2 1\n", "line 3: found 3 values"),
        ("2 11\n7 8 5\n8 2 1\n", "could be column 1, column 2 or column 3"),
        ("1;2.000\n7;8\n", "2.000 could be 2000 or a decimal"),
        ("Capacity: 9\n1 6\n6 4\n", "line 2: this could count the items"),
        ("1 20000\n7 0.000001\n", "would not be exact"),
        ("Capacity: 9\nitem,value,weight\na,1,2\nb,3,4\n,4,6\n", "line 5: .* a row or totals"),
        ("Capacity: 9\nvalue,weight,qty\n1,2,1\n3,4,2\n", "line 4: an item is packed once"),
        ("weight,value\n7,8\n", "add --capacity N"),
        ("state\n3: 1/1\n3: 1/x\n", "line 3: the weight 'x'"),
    ],
)
def test_errors_give_the_file_the_line_and_the_reason(write, text, message):
    with pytest.raises(InputError, match=rf"input\.txt.*{message}"):
        read(write(text))


def test_items_may_be_a_table_of_any_format(write):
    items, found = pd.DataFrame({"weight": [8, 2.5], "value": [7, 8]}), [(STATE, None, "input.txt")]
    assert read(write(items.to_parquet()), "--capacity 11") == found
    assert read(write(f'{{"capacity": 11, "items": {items.to_json(orient="records")}}}')) == found
