from pipeline.datasets.formats.graphs import read_graph


def test_a_table_may_begin_in_a_later_column(tmp_path):
    for rows in (["from,to,km", "A,B,3", "B,C,4"], [",A,B", "A,,3", "B,3,"]):
        (tmp_path / "plain.csv").write_text("\n".join(rows))
        (tmp_path / "indented.csv").write_text("\n".join(f",,{row}" for row in rows))
        plain, indented = (read_graph(tmp_path / name) for name in ("plain.csv", "indented.csv"))
        assert indented.dumps() == plain.dumps()
