import re
import runpy

import pytest

from support import ROOT


def test_the_page_of_known_defects_is_current():
    generator = runpy.run_path(str(ROOT / "ci/defects_page.py"))
    assert generator["PAGE"].read_text() == generator["page"](), "Run ci/defects_page.py."


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
