import pytest

from exceedance import InputError
from exceedance.report import pdf


@pytest.fixture(scope="session")
def chromium():
    try:
        return pdf.browser()
    except InputError:
        pytest.skip("no Chromium on PATH, so the reports are not opened in a browser")


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=pdf.flags())


@pytest.fixture
def opened(browser):
    """Open a file. Any error, dialog or request for something that is not a file fails the test."""
    faults, contexts = [], []

    def page_of(path, **options):
        contexts.append(context := browser.new_context(offline=True, **options))
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield page_of
    for context in contexts:
        context.close()
    assert faults == []
