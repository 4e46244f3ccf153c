from benchmarks import table
from benchmarks.timing import Ratio


def test_a_missed_target_is_marked():
    met = Ratio(job="a", peer="b", ours=0.00031, theirs=12345.0, target=600)
    missed = Ratio(job="a", peer="b", ours=2.0, theirs=3.0, target=2)
    assert table.row(met).startswith("| a | 0.31 ms | b | 12,300 s |")
    assert table.row(met).endswith("| 600 |")
    assert table.row(missed) == "| a | 2 s | b | 3 s | **1.5** | 2, missed |"


def test_only_the_table_of_ratios_is_rewritten():
    header = "\n".join(table.HEADER)
    page = f"Before\n\n{header}\n| old |\n| older |\n\n| other |\n|---|\n| kept |\n"
    assert table.with_rows(page, ["| new |"]) == page.replace("| old |\n| older |", "| new |")


def test_the_docs_hold_that_table():
    assert "\n| new |\n\n" in table.with_rows(table.PAGE.read_text(encoding="utf-8"), ["| new |"])
