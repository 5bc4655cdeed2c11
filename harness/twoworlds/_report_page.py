"""report.html: one file, with no link to any other."""

import base64
import math
from collections.abc import Mapping

import jinja2
import pandas as pd

from twoworlds._document import PACKAGE
from twoworlds._experiment import SOFTWARE_FACTOR
from twoworlds._reproduce import Result, Results

# By the first word of their experiments' names.
_PAPERS = {
    "tzm": (
        "Pinto et al., RTAS 2019",
        "Virtualization on TrustZone-enabled Microcontrollers? Voilà!",
    ),
    "urtz": (
        "Martins et al., Electronics 2017",
        "μRTZVisor: A Secure and Safe Real-Time Hypervisor",
    ),
    "nizza": (
        "Frenzel et al., 2010",
        "ARM TrustZone as a Virtualization Technique in Embedded Systems",
    ),
    "dual": (
        "Spyridakis et al., 2015",
        "Dual-OS Infrastructure for Mixed-Criticality Systems on ARMv8 Platforms",
    ),
    "tkvm": (
        "Paolino et al., 2015",
        "Building Trusted and Real Time ARM Guests Execution Environments for Mixed Criticality",
    ),
}
_NO_PAPER = ("Beyond the papers", "")
_GROUPS = {
    "Hardware, fitted": "kind == 'hardware' and role == 'fit'",
    "Hardware, informed": "kind == 'hardware' and role == 'informed'",
    "Hardware, predicted": "kind == 'hardware' and role == 'predict'",
    "Software": "kind == 'software'",
}


def render(results: Results, figures: Mapping[str, bytes]) -> str:
    loader = jinja2.FileSystemLoader(PACKAGE / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"figure": _figure, "percent": _percent}
    papers: dict[tuple[str, str], dict[str, Result]] = {}
    for name, result in results.experiments.items():
        papers.setdefault(_PAPERS.get(name.split("-")[0], _NO_PAPER), {})[name] = result
    order = [*_PAPERS.values(), _NO_PAPER]
    return environment.get_template("report.html").render(
        papers=[_paper(*paper, papers[paper], figures) for paper in order if paper in papers],
        quick=results.quick,
        kinds=results.boards,
        factor=SOFTWARE_FACTOR,
        boards=[board._document for board in results.boards.values()],
    )


def _paper(
    authors: str, title: str, experiments: Mapping[str, Result], figures: Mapping[str, bytes]
) -> dict[str, object]:
    tables = {name: _with_errors(name, result.rows) for name, result in experiments.items()}
    rows = pd.concat(tables.values(), ignore_index=True)
    groups = {label: rows.query(condition) for label, condition in _GROUPS.items()}
    return {
        "authors": authors,
        "title": title,
        "groups": [{"label": label, **_score(g)} for label, g in groups.items() if len(g)],
        "misses": rows.query("verdict == 'missed'").to_dict("records"),
        "sections": [
            {
                "experiment": experiments[name]._experiment,
                "note": experiments[name].note,
                "image": base64.b64encode(figures[name]).decode(),
                "compared": table[table["published"].notna()].to_dict("records"),
                "unpublished": table[table["published"].isna()].to_dict("records"),
                **_score(table),
            }
            for name, table in tables.items()
        ],
    }


def _with_errors(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    published = rows["published"].where(rows["published"] != 0).abs()
    texts = {
        column: rows[column].astype(object).fillna("") for column in ("role", "unit", "source")
    }
    return rows.assign(experiment=name, relative=100 * rows["error"] / published, **texts)


def _score(rows: pd.DataFrame) -> dict[str, float]:
    return {
        "met": int((rows["verdict"] == "met").sum()),
        "missed": int((rows["verdict"] == "missed").sum()),
        "mean": rows["relative"].abs().mean(),
        "worst": rows["relative"].abs().max(),
    }


def _figure(value: float, sign: str = "") -> str:
    if math.isnan(value):
        return ""
    value = round(value, 9) + 0.0  # a rounding error is no error
    return f"{value:{sign},.0f}" if abs(value) >= 1000 else f"{value:{sign * bool(value)}.4g}"


def _percent(value: float, sign: str = "") -> str:
    return "" if math.isnan(value) else f"{value:{sign}z.1f} %"
