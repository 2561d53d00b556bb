"""Uses the page once in Firefox and once in WebKit: xvfb-run python -m scripts.smoke

It needs selenium, and on PATH Firefox with geckodriver, and WebKitGTK's WebKitWebDriver.
"""

import shutil
from collections.abc import Callable, Iterator
from typing import Any

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.wait import WebDriverWait

from scripts.live_server import serving

_NOTE_FAULTS = """window.faults = [];
for (const type of ["error", "unhandledrejection"])
  addEventListener(type, (event) => faults.push(String(event.message ?? event.reason)));"""
_FIND = """const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));"""


def firefox() -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox") or ""
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def webkit() -> WebDriver:
    options = webdriver.WebKitGTKOptions()
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


class Visit:
    def __init__(self, driver: WebDriver, address: str) -> None:
        self.driver, self.address = driver, address

    def open(self, link: str) -> None:
        self.driver.get("about:blank")
        self.driver.get(self.address + link)
        self.driver.execute_script(_NOTE_FAULTS)

    def find(self, selector: str, text: str = "") -> Any:
        """Waits until it is there, with that text."""
        found = WebDriverWait(self.driver, 30).until(
            lambda _: self.driver.execute_script(_FIND, selector, text), f"No {selector} says “{text}”."
        )
        faults = self.driver.execute_script("return faults")
        assert faults == [], faults
        return found

    def click(self, selector: str, text: str = "") -> None:
        self.find(selector, text).click()


def use(visit: Visit) -> Iterator[str]:
    visit.open("")
    visit.find(".guess-so-far", "negative")
    visit.find('[data-panel="state"] .figure image')
    yield "first"
    visit.find("#sentences").clear()
    visit.find("#sentences").send_keys("not bad at all")
    visit.find("text.word", "all")
    visit.click("#step-on")
    visit.find("#arithmetic h3", "not")
    visit.click("#question-search")
    visit.click('[data-tool="states"]')
    visit.find(".states svg")
    yield "states"
    visit.click("#open-gallery")
    visit.click('[data-example="four-sentences"]')
    visit.find("text.word", "hello")
    visit.click("#start-at-loss")
    visit.find(".explanation h3", "L")
    visit.click("#share")
    visit.find("#qr svg")
    visit.find("#caption").send_keys("A slide")
    visit.click("#add-slide button")
    visit.click("#present")
    visit.find("#slideshow p", "A slide")
    yield "slide"
    visit.open("learn/first-minute")
    visit.find("text.word", "good")
    visit.click("#do-it")
    visit.find("#reveal", "negative")
    yield "lesson"
    visit.open("train")
    visit.click("#train:enabled")
    visit.find("#runners a", "Open in the workbench")
    yield "training"


def main(after_each: Callable[[str, WebDriver], None] = lambda *_: None) -> None:
    with serving() as port:
        for start in (firefox, webkit):
            with start() as driver:
                driver.set_window_size(1440, 1000)
                for stage in use(Visit(driver, f"http://127.0.0.1:{port}/")):
                    after_each(f"{start.__name__}-{stage}", driver)
                print(f"{start.__name__} {driver.capabilities['browserVersion']}: passed")


if __name__ == "__main__":
    main()
