import shutil

import pytest


# A wider scope would leave Playwright's event loop running under other tests.
@pytest.fixture(scope="module")
def page():
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("no chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        yield browser.new_page()
        browser.close()
