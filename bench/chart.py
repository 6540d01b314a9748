#!/usr/bin/env python3
"""Draws docs/clean-builds.svg from the table of clean builds in docs/benchmarks.md."""

import re
from xml.etree import ElementTree

from common import ROOT

PAGE = ROOT / "docs/benchmarks.md"
LEFT, TOP, ROW, LONGEST = 120, 56, 44, 600
SERIES = [("cukiln", "#1f6feb"), ("if only cicc and ptxas took time", "#b6c2cf")]


def rows() -> list[tuple[str, list[float]]]:
    """Each project's name, its ratio and its floor."""
    section = PAGE.read_text().split("\n## Clean builds\n")[1].split("\n## ")[0]
    table = [line.strip("| ").split(" | ") for line in section.splitlines() if re.match(r"\| [^|]+ \| \d+ of", line)]
    return [(cells[0], [float(cell.split("x")[0]) for cell in (cells[2], cells[-1])]) for cells in table]


def draw() -> str:
    projects = rows()
    bottom = TOP + ROW * len(projects)
    unit = round(LONGEST / max(max(ratios) for _, ratios in projects))
    size = {"width": str(LEFT + LONGEST + 60), "height": str(bottom + 24)}
    svg = ElementTree.Element("svg", size | {"xmlns": "http://www.w3.org/2000/svg", "style": "font: 13px sans-serif"})

    def add(tag: str, text: str = "", **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = text

    add("rect", fill="white", **size)
    add("text", "Times less CPU than nvcc, on a clean build", x=LEFT, y=18, font_weight="bold")
    for number, (label, colour) in enumerate(SERIES):
        add("rect", x=LEFT + 90 * number, y=29, width=12, height=12, fill=colour)
        add("text", label, x=LEFT + 90 * number + 17, y=40)
    for row, (name, ratios) in enumerate(projects):
        add("text", name, x=LEFT - 8, y=TOP + ROW * row + 21, text_anchor="end")
        for number, (ratio, (_, colour)) in enumerate(zip(ratios, SERIES, strict=True)):
            y, width = TOP + ROW * row + 17 * number, round(unit * ratio)
            add("rect", x=LEFT, y=y, width=width, height=16, fill=colour)
            add("text", f"{ratio:g}x", x=LEFT + width + 5, y=y + 13)
    add("line", x1=LEFT + unit, x2=LEFT + unit, y1=TOP - 4, y2=bottom, stroke="black", stroke_dasharray=3)
    add("text", "nvcc", x=LEFT + unit, y=bottom + 15, text_anchor="middle")
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"


if __name__ == "__main__":
    PAGE.with_name("clean-builds.svg").write_text(draw())
