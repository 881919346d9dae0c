"""The manual: its links lead somewhere, and its commands on the samples print what it shows."""
import os
import re

import pytest

from support import paths, program

PAGES = [paths.ROOT / "README.md", paths.ROOT / "CHANGELOG.md", *sorted(paths.ROOT.glob("docs/*.md")),
         *sorted(paths.CAPTURES.rglob("README.md")), paths.ROOT / "tests/conformance/README.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def examples():
    """Each command on a sample. In a console block its output follows it; in an sh block none is shown."""
    for page in PAGES:
        for language, text in BLOCK.findall(page.read_text()):
            steps = {"console": re.split(r"^\$ ", text, flags=re.M), "sh": text.splitlines()}.get(language, [])
            for command, _, shown in (step.partition("\n") for step in steps):
                if re.match(r"(ibscope|scripts/run) .*captures/", command):
                    yield pytest.param(command.replace("scripts/run", "ibscope"), shown, id=f"{page.name}: {command}")


def fits(shown, printed):
    """A line of three dots stands for any lines."""
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.fullmatch(pattern, printed)


def test_links_lead_somewhere():
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []


def test_the_readme_leads_to_every_page():
    readme = prose(paths.ROOT / "README.md")
    assert [page.name for page in paths.ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_faults_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# It's `here`\n[a](#its-here) [b](page.md#gone) [c](gone.md)\n")
    assert list(broken_links(page)) == ["page.md#gone", "gone.md"]
    assert fits("a\n...\nd\n", "a\nb\nc\nd\n") and not fits("a\nd\n", "a\nb\nd\n")
    assert len([example for example in examples() if example.values[1]]) >= 10


@pytest.mark.parametrize("command, shown", examples())
def test_an_example_prints_what_is_shown(ibscope, tmp_path, command, shown):
    (tmp_path / "captures").symlink_to(paths.CAPTURES)
    environment = {"PATH": f"{ibscope.path.parent}:{os.environ['PATH']}", "TZ": "UTC", "COLUMNS": "120"}
    done = program.Program("bash")("-o", "pipefail", "-c", command, cwd=tmp_path, env=environment)
    printed = done.stdout or done.stderr
    if shown:
        assert fits(shown, printed), printed
    else:
        assert done.stdout or list(tmp_path.glob("*.*")), "it neither printed nor wrote anything"
