"""Take review.png on the bundled example: `.venv/bin/python docs/images/screenshot.py`."""

import shutil
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from pipeline.job.job import Job
from pipeline.job.settings import Settings
from pipeline.review.app import create_app


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        with Job(Settings.with_defaults(workdir=f"{folder}/irmie-example")) as job:
            server = make_server("127.0.0.1", 0, create_app(job.run()), threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 780}, device_scale_factor=1.5)
        page.goto(f"http://127.0.0.1:{server.port}/facts")
        page.keyboard.press("a")
        page.wait_for_selector("[data-verdict=accept]")
        page.screenshot(path=Path(__file__).with_name("review.png"))


if __name__ == "__main__":
    main()
