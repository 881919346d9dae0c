"""The report in narrow windows, in the dark, on paper, without scripts, and with only a keyboard or a finger."""
import base64
import re

import pytest

from support import link, paths, transport

LOSS = paths.CAPTURES / "roce/loss.pcap"
FABRIC = [paths.CAPTURES / "mad/sweep.pcap", paths.CAPTURES / "mad/linkflap.pcap"]
POINTS = [f"{tap}={paths.CAPTURES}/paths/three_taps.{tap}.pcap" for tap in ("a", "mid", "b")]
WHOLE = ".trace:first-of-type .whole"


@pytest.mark.parametrize("inputs", [[LOSS], FABRIC, POINTS], ids=["qps", "fabric", "points"])
def test_plots_are_readable_at_any_width(report, page, inputs):
    page.open(report(*inputs))
    for width in 390, 640, 1280:
        page.resize(width)
        assert min(page.each("svg text", "parseFloat(getComputedStyle(node).fontSize) * "
                                         "Math.hypot(node.getScreenCTM().a, node.getScreenCTM().b)")) > 11.5
        assert page.run("return document.documentElement.scrollWidth") <= width
        for ticks in page.each(".canvas", "[...node.querySelectorAll('.tick')].map((t) => t.getBoundingClientRect())"):
            assert ticks[-1]["right"] <= width and all(a["right"] < b["left"] for a, b in zip(ticks, ticks[1:]))


def test_every_axis_is_labelled(report, page):
    page.open(report(LOSS))
    time = "Time since the capture began"
    titles = page.each(".canvas", "[...node.querySelectorAll('.axis')].map((one) => one.textContent)")
    assert set(map(tuple, titles)) == {("Throughput", time), ("PSN", time), ("Samples", "Latency, logarithmic")}


def test_with_the_keyboard_alone(ibscope, report, page):
    def tab_to(selector):
        for _ in range(120):
            if page.run("return document.activeElement.matches(arguments[0])", selector):
                return
            page.browser.switch_to.active_element.send_keys("\t")
        pytest.fail(f"Tab never reaches {selector}")

    page.open(report(LOSS))
    tab_to("#table-qps td a")
    page.press("ENTER")
    assert page.panel().startswith("192.0.2.1 QP 0x11")
    tab_to("dialog .whole .canvas")
    whole = page.texts("dialog .whole .tick")
    page.press("HOME", "ARROW_RIGHT")
    second = ibscope.json_lines("dump", "--qp", "0x11", LOSS)[1]
    assert re.match(rf"Request, PSN {second['bth']['psn']}, frame {second['frame']}, at [\d.]+ ms",
                    page.texts("dialog .whole .readout")[0])
    page.press("+", "+", "+")
    near_the_start = page.texts("dialog .whole .tick")
    page.press("END")
    assert len({tuple(one) for one in (whole, near_the_start, page.texts("dialog .whole .tick"))}) == 3
    page.press("0")
    assert page.texts("dialog .whole .tick") == whole
    page.press("ESCAPE")
    assert page.panel() is None and page.run("return document.activeElement.matches('#table-qps td a')")


def test_with_a_finger_alone(report, page):
    page.open(report(LOSS), width=390)
    whole = page.texts(f"{WHOLE} .tick")
    assert page.texts(f"{WHOLE} .readout") == [""]
    page.touch(f"{WHOLE} .canvas", 0.3)
    assert re.search(r"PSN \d+, frame \d+, at ", page.texts(f"{WHOLE} .readout")[0])
    page.touch(f"{WHOLE} .canvas", 0.22, 0.3, 0.4, 0.45)
    assert page.texts(f"{WHOLE} .tick") != whole
    page.touch(f"{WHOLE} button:last-child", 0.5)
    assert page.texts(f"{WHOLE} .tick") == whole
    page.touch("#table-qps td:nth-child(2)", 0.5)
    assert page.panel()


def test_a_drag_zooms_and_reset_undoes_it(report, page):
    from selenium.webdriver import ActionChains
    page.open(report(LOSS))
    before = len(page.texts(f"{WHOLE} circle.mark"))
    page.click(f"{WHOLE} .canvas")
    ActionChains(page.browser).drag_and_drop_by_offset(page.find(f"{WHOLE} .canvas"), 270, 0).perform()
    assert 0 < len(page.texts(f"{WHOLE} circle.mark")) < before
    page.click(f"{WHOLE} button", "Reset")
    assert len(page.texts(f"{WHOLE} circle.mark")) == before


def test_paper_gets_every_row(report, page, write_capture):
    page.open(report(write_capture([link.roce_v2(transport.send(qpn, 0, 64)[0]) for qpn in range(20, 320)])))
    assert len(page.rows("#table-qps")) == 15
    page.run("addEventListener('beforeprint', () => window.printed = "
             "document.querySelectorAll('#table-qps tbody tr').length)")
    pdf = base64.b64decode(page.devtools("Page.printToPDF", {"preferCSSPageSize": True})["data"])
    assert page.run("return printed") == 300 and len(re.findall(rb"/Type /Page\b", pdf)) > 300 / 30
    assert len(page.rows("#table-qps")) == 15


def luminance(colour):
    red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_colour_schemes_have_contrast(report, page, scheme):
    """By WCAG's ratios: 4.5 for text, and 3 for marks."""
    page.open(report(LOSS), scheme=scheme)
    page.click("#findings a")
    paper, = {luminance(colour) for colour in page.each("body, dialog", "getComputedStyle(node).backgroundColor")}
    assert (paper > 0.5) == (scheme == "light")
    for selector, style, least in (("p, a, td, dt, dd, button", "color", 4.5), ("text", "fill", 4.5),
                                   ("circle.mark", "fill", 3)):
        inks = {luminance(colour) for colour in set(page.each(selector, f"getComputedStyle(node).{style}"))}
        assert min(max(ink / paper, paper / ink) for ink in inks) >= least, selector


def test_findings_show_without_scripts(report, page):
    page.open(report(LOSS), scripts=False)
    assert page.texts("h2") == ["Findings"]
    assert "192.0.2.1 QP 0x11 > 192.0.2.2 QP 0x14: 10 sequence NAKs" in page.find("main").text
