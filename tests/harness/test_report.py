"""report.html stands alone, and its sums are right."""

import re
from html import unescape

from twoworlds import Result, Results, load_board
from twoworlds._experiment import Experiment, Outcome, published
from twoworlds._plots import panels

# Each is that many times the published value.
FACTORS = {"fit": (1.02, 0.96), "predict": (1.0, 2.0)}


def cells(html):
    rows = [row.split("</table>")[0] for row in html.split("<tr>")[1:]]
    return [
        [
            unescape(re.sub("<[^>]*>", "", cell)).strip()
            for cell in re.split("<t[dh][^>]*>", row)[1:]
        ]
        for row in rows
    ]


def test_the_report_keeps_roles_apart_and_lists_the_misses(tmp_path):
    rows = published()[published()["id"].str.startswith("tzm-contention/")]
    values = {"<i>extra": 7.0}
    for role, factors in FACTORS.items():
        chosen = rows[rows["role"] == role].head(3)
        for row, factor in zip(chosen.itertuples(), (*factors, 1.01), strict=True):
            values[row.id.split("/", 1)[1]] = row.published * factor
    *_, missed, informed = values
    experiment = Experiment(
        "tzm-contention", "Title", "How.", None, lambda *_: panels(1, 1)[0], informed=(informed,)
    )
    outcome = Outcome(values, rows)
    result = Result(experiment.compare(outcome), outcome.samples, experiment)
    Results({experiment.name: result}, {"musca-a": load_board("musca-a")}, False, 1).save(tmp_path)

    html = (tmp_path / "report.html").read_text()
    table = cells(html)
    assert table[1:4] == [
        ["Pinto et al., RTAS 2019", "Hardware, fitted", "3", "0", "2.3 %", "4.0 %"],
        ["", "Hardware, informed", "1", "0", "1.0 %", "1.0 %"],
        ["", "Hardware, predicted", "1", "1", "50.0 %", "100.0 %"],
    ]
    [miss] = [row for row in table if row[0].startswith("tzm-contention/")]
    assert (miss[0], miss[5], *miss[7:]) == (
        f"tzm-contention/{missed}",
        "+100.0 %",
        "hardware",
        "predict",
    )
    assert ["<i>extra", "7", ""] in table
    anchors = {f"#{name}" for name in re.findall(r' id="([^"]*)"', html)}
    links = re.findall(r'(?:href|src)="([^"]*)"', html)
    assert {link for link in links if not link.startswith("data:")} <= anchors
    assert any(link.startswith("data:image/png") for link in links)
