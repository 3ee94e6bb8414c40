"""The page in a real Chromium. Each test leaves screenshots in its `tmp_path`."""

import csv
import functools
import http.server
import re
import threading

import pytest
from playwright.sync_api import expect
from tests.support.browser import LAPTOP, PHONE, chromium, chromium_path
from tests.support.page import Site, viewing
from tests.support.server import HANG_SECONDS, wait_until

from ltga.engine import Real, RunError, Study, solve

pytestmark = pytest.mark.slow

TOKEN = "ada-s3cret-0123456789"
MARKUP = '<a href="/x">k</a><img src=/x>'
SPACE = {"kernel": ["rbf", "poly"], "rate": Real(1e-3, 1.0, log=True)}


def error(values):
    return abs(values["rate"] - 0.1) + (values["kernel"] == "poly")


@pytest.fixture(scope="module")
def browser():
    assert chromium_path(), "install Chromium, or name it in CHROMIUM"
    expect.set_options(timeout=1000 * HANG_SECONDS)
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a tab, in which no script may fail and nothing may be asked of another host."""
    tabs, faults = [], []

    def visit(url, **how):
        tab = browser.new_page(**{"viewport": LAPTOP} | how)
        tab.set_default_timeout(1000 * HANG_SECONDS)
        tab.asked = []
        tab.on("pageerror", lambda fault: faults.append(fault))
        tab.on("request", lambda request: tab.asked.append(request.url))
        tab.shoot = lambda name: tab.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        tab.goto(url)
        tabs.append(tab)
        return tab

    yield visit
    asked = [url for tab in tabs for url in tab.asked]
    for tab in tabs:
        tab.close()
    assert faults == []
    assert [u for u in asked if not u.startswith("http://127.0.0.1:") or u.endswith("/x")] == []


def card(tab, title):
    return tab.get_by_role("region", name=title, exact=True)


def press(tab, name, role="button"):
    """By keyboard alone."""
    target = tab.get_by_role(role, name=name, exact=True).last
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return tab.keyboard.press("Space" if role == "checkbox" else "Enter")
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab does not lead to {name}")


def downloaded(tab, name):
    with tab.expect_download() as download:
        press(tab, name)
    return list(csv.DictReader(download.value.path().read_text().splitlines()))


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tooltip(tab, figure):
    """Of the last point that is drawn."""
    figure.scroll_into_view_if_needed()
    box = figure.locator(".point").last.bounding_box()
    for nudge in (-1, 0):
        tab.mouse.move(box["x"] + box["width"] / 2 + nudge, box["y"] + box["height"] / 2)
    return figure.locator(".hovertext")


def test_a_run_is_followed_and_steered_by_keyboard_across_a_restart(start_server, visit):
    server = start_server(web="127.0.0.1:0")
    client, tab = server.client(), visit(Site.of(server).url)
    expect(tab.get_by_text("No runs yet")).to_be_visible()
    tab.shoot("empty")
    client.solve(error, variables=SPACE, name="baseline", minimize=True, seed=1, max_evaluations=9)
    run_id = client.submit(error, variables=SPACE, name="tuning", minimize=True, seed=2)
    expect(tab.locator("tbody tr")).to_have_count(2)
    tab.keyboard.press("/")
    tab.keyboard.type("nothing")
    expect(tab.get_by_text("No run matches")).to_be_visible()
    tab.get_by_role("searchbox").fill("TUN")
    expect(tab.locator("tbody tr")).to_have_count(1)
    press(tab, "tuning", "link")
    expect(card(tab, "Evaluators")).to_contain_text("None is connected")
    expect(card(tab, "Trials")).to_contain_text("no trials yet")
    tab.shoot("waiting")

    allowed = threading.Semaphore(20)

    def held(values):
        allowed.acquire()
        return error(values)

    with client.evaluating(run_id, held, variables=SPACE):
        try:
            expect(card(tab, "Trials")).to_contain_text("15 of 20")
            expect(card(tab, "Evaluators")).to_contain_text("20 answered")
            expect(card(tab, "Importance").locator("li")).to_have_count(2)
            expect(card(tab, "Convergence").locator(".point")).to_have_count(20 + 1)
            press(tab, "rate")
            rate = tab.get_by_role("columnheader", name="rate")
            expect(rate).to_have_attribute("aria-sort", "ascending")
            allowed.release(5)
            expect(card(tab, "Trials")).to_contain_text("15 of 25")
            expect(rate.get_by_role("button")).to_be_focused()
            tab.shoot("running")
            press(tab, "Cancel run")
            tab.shoot("cancel")
            press(tab, "Cancel run")
            expect(tab.locator(".title .badge")).to_have_text("cancelled")
        finally:
            allowed.release(10**3)
    trials = client.trials(run_id)
    assert [float(row["rate"]) for row in downloaded(tab, "Download CSV")] == [
        trial.values["rate"] for trial in trials
    ]
    tab.reload()
    lowest = card(tab, "Trials").locator("tbody tr").first.locator("td").nth(3)
    assert float(lowest.get_attribute("title")) == min(trial.values["rate"] for trial in trials)

    server.kill()
    expect(tab.get_by_text("Disconnected")).to_be_visible()
    tab.shoot("disconnected")
    server.start()
    expect(tab.get_by_text("Disconnected")).to_be_hidden()
    press(tab, "Continue")
    tab.keyboard.type("lots\n")
    expect(tab.get_by_role("dialog")).to_contain_text("must be")
    tab.shoot("continue")
    tab.get_by_role("textbox", name="Evaluations").fill("40")
    tab.keyboard.press("Enter")
    expect(tab.locator(".title .badge")).to_have_text("running")
    with client.evaluating(run_id, error, variables=SPACE):
        expect(card(tab, "Trials")).to_contain_text("of 40")

    press(tab, "All runs", "link")
    for name in ("tuning", "baseline"):
        press(tab, f"Compare {name}", "checkbox")
    tab.shoot("list")
    press(tab, "Compare 2")
    expect(card(tab, "Convergence").locator(".js-line")).to_have_count(2)
    tab.shoot("comparison")
    client.result(run_id), client.delete(run_id)
    tab.goto(f"{Site.of(server).url}#/runs/{run_id}")
    expect(tab.get_by_text("This run is not here")).to_be_visible()


def test_many_runs_are_paged_and_fronts_are_overlaid(host, site, visit):
    client, goals = host.client(), {"cost": "minimize", "gain": "maximize"}
    for number in range(52):
        study = client.study(variables=SPACE, objectives=goals, name=f"batch-{number}", seed=number)
        if number < 2:
            study.tell({t.id: [t.id + number / 2, t.id**0.5] for t in study.ask(4)})
    tab = visit(f"{site.url}#/?search=batch-", color_scheme="dark")
    expect(tab.locator("tbody tr")).to_have_count(50)
    for turn, rows in (("Older", 2), ("Newer", 50), ("Older", 2)):
        tab.get_by_role("button", name=turn).click()
        expect(tab.locator("tbody tr")).to_have_count(rows)
    for number in range(2):
        tab.get_by_label(f"Compare batch-{number}").check()
    tab.get_by_role("button", name="Compare 2").click()
    expect(card(tab, "Pareto fronts").locator(".point")).to_have_count(8)
    expect(card(tab, "Convergence").locator(".js-line")).to_have_count(2)
    # Each has its own reference, so their hypervolumes would mislead.
    expect(tab.get_by_label("Measure").locator("option")).to_have_text(list(goals))
    tab.shoot("fronts")
    tab.go_back()
    expect(tab.locator("tbody tr")).to_have_count(2)


def test_a_token_is_asked_for_and_enters_no_address(start_server, visit, tmp_path):
    (tmp_path / "tokens").write_text(f"{TOKEN} ada user\n")
    server = start_server(web="127.0.0.1:0", token_file=tmp_path / "tokens")
    study = server.client(token=TOKEN).study(variables=SPACE, name="plates")
    study.tell(study.ask().id, 0.5)
    tab = visit(f"{Site.of(server).url}#/runs/{study.id}", viewport=PHONE, color_scheme="dark")
    tab.get_by_label("Token").fill("wrong")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("not accepted")
    tab.shoot("sign-in")
    tab.keyboard.type(f"{TOKEN}\n")
    expect(tab.get_by_role("heading", name="plates")).to_be_visible()
    assert [row["fitness"] for row in downloaded(tab, "Download CSV")] == ["0.5"]
    tab.reload()
    press(tab, "All runs", "link")
    expect(tab.locator("tbody tr")).to_contain_text("ada")
    tab.shoot("list")
    assert fits(tab) and not tab.context.cookies() and "s3cret" not in str(tab.asked)
    press(tab, "Sign out")
    tab.reload()
    expect(tab.get_by_label("Token")).to_be_focused()


def test_a_page_of_another_origin_can_neither_read_frame_nor_act(host, site, visit, tmp_path):
    study = host.client().study(variables=SPACE)
    (tmp_path / "index.html").write_text(
        f'<iframe src="{site.url}"></iframe><iframe name="sink"></iframe>'
        f'<form method="post" target="sink" action="{site.url}api/runs/{study.id}/cancel"></form>'
    )
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        tab = visit(f"http://127.0.0.1:{other.server_port}/")
        attempt = "([url, how]) => fetch(url, how).then((r) => r.text(), () => 'refused')"
        assert tab.evaluate(attempt, [f"{site.url}api/runs", {}]) == "refused"
        blind = {"method": "POST", "mode": "no-cors", "body": "{}"}
        tab.evaluate(attempt, [f"{site.url}api/runs/{study.id}/cancel", blind])
        tab.evaluate("document.forms[0].submit()")
        wait_until(lambda: tab.title() is not None and host.log().count("another site") >= 3)
        other.shutdown()
    assert not any(url.endswith("main.js") for url in tab.asked)
    assert site.get(f"runs/{study.id}")["state"] == "running"


def test_markup_stays_text_in_tables_charts_and_tooltips(visit, tmp_path):
    names = [f"<b>{at}</b>&amp;" for at in range(12)]

    def function(values):
        bits = [values[name] == MARKUP for name in names]
        if sum(bits) == 1:
            raise ValueError(MARKUP)
        pairs = sum((1 + at) * (bits[at] == bits[at + 1]) for at in range(0, 12, 2))
        return {"fitness": pairs + sum(bits) / 9, "extras": {MARKUP: MARKUP}}

    variables = dict.fromkeys(names, (MARKUP, "<i>"))
    how = {"seed": 1, "max_evaluations": 900, "report_tree": True}
    solve(function, variables=variables, checkpoint=tmp_path / "<b>one", **how)
    goals = {"<b>a</b>": "minimize", "<br>%{x}": "maximize", "$x$": "minimize"}
    study = Study(variables=variables, objectives=goals, checkpoint=tmp_path / "<b>two")
    study.tell({trial.id: [trial.id, trial.id, 0] for trial in study.ask(2)})
    with viewing(tmp_path / "<b>one", tmp_path / "<b>two") as site:
        tab = visit(f"{site.url}#/runs/{site.id_of('one')}")
        for title in ("Best values", "Importance", "Trials", "Linkage tree", "Interactions"):
            expect(card(tab, title)).to_contain_text(names[3])
        for title in ("Latest errors", "Trials"):
            expect(card(tab, title)).to_contain_text(MARKUP)
        tree = card(tab, "Linkage tree").locator(".chart")
        expect(tooltip(tab, tree)).to_contain_text(re.compile(r"<b>\d+</b>&amp;"))
        expect(tab.locator("main :is(img, b, i), svg a")).to_have_count(0)
        tab.shoot("one")

        tab.goto(f"{site.url}#/runs/{site.id_of('two')}")
        pair, parallel = (card(tab, "Pareto front").locator(".chart").nth(at) for at in (0, 1))
        expect(pair.locator(".ytitle")).to_have_text("<br>%{x} (maximize)")
        expect(parallel.locator(".xtick")).to_have_text(list(goals))
        expect(tooltip(tab, pair)).to_contain_text(f"{names[0]}: <")
        expect(tab.locator("main :is(img, b, i), svg a")).to_have_count(0)


@pytest.mark.parametrize("count", [2, 5])
def test_a_front_is_drawn_and_exported_on_a_phone_in_either_theme(visit, tmp_path, count):
    objectives = {f"cost {at}": "minimize" for at in range(count)}
    space = {f"x{at}": Real(0.0, 1.0) for at in range(count)}

    def costs(values):
        shares = [0.01 + values[name] for name in space]
        return [(1 + values["x0"]) * share / sum(shares) for share in shares]

    path, how = tmp_path / "run.ltga", {"seed": 1, "max_evaluations": 40}
    front = solve(costs, variables=space, objectives=objectives, checkpoint=path, **how).front
    with viewing(path) as site:
        tab = visit(site.url, viewport=PHONE, color_scheme="dark")
        charts = card(tab, "Pareto front").locator(".chart")
        expect(charts.first.locator(".trace").last.locator(".point")).to_have_count(len(front))
        expect(charts.last.locator(".xtick")).to_have_count(count if count > 2 else 0)
        expect(tab.get_by_text("Loading…").filter(visible=True)).to_have_count(0)
        assert [int(row["id"]) for row in downloaded(tab, "Download front")] == [
            t.id for t in front
        ]
        expect(tab.get_by_role("button", name=re.compile("Cancel|Continue"))).to_have_count(0)
        assert fits(tab)
        tab.shoot("dark")
        paper = charts.first.locator(".main-svg").first
        expect(paper).to_have_css("background-color", "rgb(24, 28, 37)")
        press(tab, "Switch to the light theme")
        expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")
        tab.set_viewport_size(LAPTOP)
        wait_until(lambda: paper.bounding_box()["width"] > PHONE["width"])
        tab.shoot("light")


def test_a_viewed_file_is_followed_and_its_failures_are_explained(visit, tmp_path):
    with pytest.raises(RunError):
        solve(lambda x: 1 / 0, variables=9, max_evaluations=4, checkpoint=tmp_path / "failed")
    study = Study(variables=SPACE, checkpoint=tmp_path / "study")
    with viewing(tmp_path / "failed", tmp_path / "study") as site:
        tab = visit(f"{site.url}#/runs/{site.id_of('study')}")
        expect(card(tab, "Convergence")).to_contain_text("No result yet")
        study.tell(study.ask(3)[0].id, 0.625)
        expect(tab.locator(".tile strong")).to_have_text(["0.625", "1", "0", "2"])
        expect(card(tab, "Trials")).to_contain_text("0.625")
        tab.shoot("study")
        tab.goto(f"{site.url}#/runs/{site.id_of('failed')}")
        expect(tab.get_by_role("alert")).to_contain_text("ZeroDivisionError")
        expect(card(tab, "Latest errors")).to_contain_text("4 times")
        tab.shoot("failed")
        (tmp_path / "failed").write_text("Something else has taken its place. " * 9)
        expect(tab.get_by_role("alert")).to_contain_text("cannot be read")
        tab.shoot("unreadable")
