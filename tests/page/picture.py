"""Makes docs/page.png from a real run: `python -m tests.page.picture`."""

import io
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tests.support.browser import chromium
from tests.support.page import Site
from tests.support.server import HANG_SECONDS, ServerProcess

from ltga.engine import Integer, Real

TOKEN, WIDTH = "t" * 32, 1200
SPACE = {
    "standardize": bool,
    "components": Integer(2, 70),  # The data has 64 features, so a few trials fail.
    "kernel": ["rbf", "poly", "sigmoid"],
    "C": Real(1e-2, 1e3, log=True),
    "gamma": Real(1e-5, 1, log=True),
    "degree": Integer(2, 5, when={"kernel": ["poly"]}),
}
SHOWN, BUDGET = 80, 120  # evaluations
LAST = 4  # They wait until all is drawn, so that the run is seen at work.
FEATURES, LABELS = (part[:500] for part in load_digits(return_X_y=True))


def error_rate(values):
    given = dict(values)
    scaler = StandardScaler(with_std=given.pop("standardize"))
    steps = scaler, PCA(given.pop("components"), svd_solver="full"), SVC(**given)
    scores = cross_val_score(make_pipeline(*steps), FEATURES, LABELS, cv=3, error_score="raise")
    return 1 - scores.mean()


def screenshot(folder):
    (folder / "tokens").write_text(f"{TOKEN} vision user")
    allowed = threading.Semaphore(SHOWN - LAST)

    def held(values):
        allowed.acquire()
        return error_rate(values)

    with (
        ServerProcess(folder, web="127.0.0.1:0", token_file=folder / "tokens") as server,
        ThreadPoolExecutor(2) as threads,
        chromium() as browser,
    ):
        client = server.client(token=TOKEN)
        how = {"minimize": True, "seed": 1, "max_evaluations": BUDGET, "parallelism": 2}
        run_id = client.submit(held, variables=SPACE, name="SVM on digits", **how)
        tab = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.25)
        tab.goto(f"{Site.of(server).url}#/runs/{run_id}")
        tab.get_by_label("Token").fill(TOKEN)
        tab.keyboard.press("Enter")
        with client.evaluating(run_id, held, variables=SPACE, executor=threads):
            try:
                expect(tab.locator(".shares li")).to_have_count(len(SPACE))
                expect(tab.locator(".pager")).to_contain_text(f"of {SHOWN - LAST}")
                allowed.release(LAST)
                expect(tab.locator(".pager")).to_contain_text(f"of {SHOWN}")
                expect(tab.locator(".tile strong").nth(1)).to_have_text(str(SHOWN))
                height = tab.locator(".trials tbody tr").nth(3).bounding_box()["y"]
                return tab.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
            finally:
                allowed.release(BUDGET)
                client.cancel(run_id)


def main(path):
    expect.set_options(timeout=1000 * HANG_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        picture = Image.open(io.BytesIO(screenshot(Path(folder)))).convert("RGB")
    picture.quantize(255, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2] / "docs/page.png")
