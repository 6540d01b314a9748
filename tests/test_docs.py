import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT


def test_the_chart_shows_the_table(tmp_path):
    for folder in ("bench", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    subprocess.run([sys.executable, tmp_path / "bench/chart.py"], check=True)
    chart = (tmp_path / "docs/clean-builds.svg").read_text()
    assert chart == (ROOT / "docs/clean-builds.svg").read_text() and "cuda-samples" in chart


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        text = (page.parent / (name or page.name)).read_text()
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
