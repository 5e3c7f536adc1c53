# SPDX-License-Identifier: LGPL-2.1-or-later
"""page.py modelled PORT FOLDER | names PORT PID: checks the page in Chromium."""
import os
import re
import signal
import sys
from pathlib import Path

from browser import Browser
from replay import replay


def card(title: str) -> str:
    return ("[...document.querySelectorAll('section')]"
            f".find(card => card.querySelector('h2').innerText.startsWith('{title}'))")


def texts(browser: Browser, title: str, selector: str) -> list[str]:
    return browser.ask(f"[...{card(title)}.querySelectorAll('{selector}')]"
                       ".map(node => node.innerText)")


def near(text: str, want: float) -> bool:
    return abs(float(text.replace(",", "").rstrip("*")) - want) <= 0.02 * want


def brightness(browser: Browser, name: str) -> int:
    colour = browser.ask(f"getComputedStyle(document.body).{name}")
    return sum(map(int, re.findall(r"\d+", colour)[:3])) // 3


def check_values(browser: Browser, rates: dict[str, float]) -> None:
    def total(pattern: str) -> float:
        return sum(value for name, value in rates.items() if re.fullmatch(pattern, name))

    assert near(texts(browser, "Instructions", "b")[0],
                total("cpu[01]/instructions") / total("cpu[01]/cycles"))
    assert near(texts(browser, "Frequency", "b")[0],
                2.1 * total("cpu[01]/cycles") / total("cpu[01]/ref_cycles"))
    assert near(texts(browser, "Memory band", "b")[1], 64e-6 * total("socket0/imc./cas_write"))
    assert near(texts(browser, "Power", "b")[2], rates["socket1/package_w"])
    assert near(texts(browser, "Temperature", "b")[1], rates["socket1/temp_c"])
    assert near(texts(browser, "Memory channels", "b")[22], 64e-6 * rates["socket1/imc5/cas_read"])
    shares = texts(browser, "Top-down", "b")[:4]
    assert near(f"{sum(float(share.rstrip('*')) for share in shares)}", 100), shares
    assert near(texts(browser, "CPUs", ".cell b")[2], 100 * rates["cpu2/busy"])
    browser.ask(f"{card('CPUs')}.querySelectorAll('button')[1].click()")
    assert near(texts(browser, "CPUs", ".cell b")[2],
                rates["cpu2/instructions"] / rates["cpu2/cycles"])


def modelled(browser: Browser, port: int, folder: Path) -> None:
    lines = (folder / "rates").read_text().splitlines()
    url = replay(folder, port, 0.3)
    browser.show(1280, 900, "light")
    browser.open(url)
    # The guest takes socket 1 offline, and brings back all but CPU 3.
    points = f"Chart.getChart({card('Instructions')}.querySelector('canvas')).data.datasets[1].data"
    browser.wait_for(f"{points}.length > {len(list(folder.glob('sample*')))}")
    gaps = browser.ask(f"{points}.map(point => point.y === null ? '-' : 'x').join('')")
    assert re.fullmatch("x+-+x+", gaps), gaps
    assert "offline" in texts(browser, "Instructions", ".note")[0]
    assert texts(browser, "CPUs", ".cell b")[3] == "offline"
    assert texts(browser, "platform_w", ".note")[0].startswith("No platform_w: ")
    check_values(browser, {line.split()[0]: float(line.split()[1]) for line in lines})

    assert brightness(browser, "backgroundColor") > 200 > 60 > brightness(browser, "color")
    browser.show(340, 700, "dark")
    assert brightness(browser, "color") > 200 > 60 > brightness(browser, "backgroundColor")
    browser.wait_for("document.documentElement.scrollWidth <= 340")
    asked = [event["request"]["url"] for event in browser.params("Network.requestWillBeSent")]
    assert f"{url}chart.js" in asked and all(one.startswith(url) for one in asked), asked
    assert not browser.params("Log.entryAdded"), browser.params("Log.entryAdded")


def names(browser: Browser, port: int, pid: int) -> None:
    browser.open(f"http://127.0.0.1:{port}/")
    text = browser.ask("document.body.innerText")
    assert "<img src=x onerror=alert(1)>" in text and 'say "hi" \\n\\' in text, text
    assert browser.ask("document.images.length") == 0
    os.kill(pid, signal.SIGTERM)
    browser.wait_for("document.getElementById('state').innerText.startsWith('no answer')")
    assert "Gaps: no sample" in browser.ask("document.body.innerText")


def main() -> None:
    browser = Browser()
    try:
        if sys.argv[1] == "modelled":
            modelled(browser, int(sys.argv[2]), Path(sys.argv[3]))
        else:
            names(browser, int(sys.argv[2]), int(sys.argv[3]))
        assert not browser.params("Runtime.exceptionThrown"), browser.events
    finally:
        browser.close()


main()
