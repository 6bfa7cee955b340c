"""Drives the review page in real Chromium."""

from daemon_rig import wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By


class Browser:
    """A context manager."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        for switch in (
            "--headless=new",
            "--no-sandbox",  # it cannot start as root or in a container
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(switch)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.resize(1440, 900)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def sign_in(self, port, token):
        self.driver.get(f"http://127.0.0.1:{port}/")
        self.find("#token").send_keys(token + "\n")

    def open(self, view):
        self.run(
            "document.querySelector('main').dataset.view = ''; location.hash = arguments[0]",
            f"#/{view}",
        )
        self.find(f"main[data-view={view.partition('?')[0]}]")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector), selector)[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def wait_for(self, selector, text):
        wait_until(lambda: text in " ".join(self.texts(selector)), f"{text!r} in {selector}")

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def complaints(self):
        """Script errors, failed requests and content-policy refusals since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
