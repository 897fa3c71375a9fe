"""The page, in Chromium."""

import csv
import itertools
import math
import re
import threading

import numpy as np
import pytest
import serial
from playwright.sync_api import expect, sync_playwright

from aplysia import Temperon, load_data, load_network
from aplysia.boards.link import Link
from aplysia.lab.bench.workbench import FLAGS, chromium
from aplysia.lab.engines.board import OnBoard
from aplysia.sim.protocol_sim import Serial

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=FLAGS)


@pytest.fixture
def visit(browser, serve):  # `serve`, so that the page closes before its server does
    """Opens a client's page, and afterwards checks that it ran cleanly and asked no other server."""
    page, errors, asked, homes = browser.new_page(viewport={"width": 1280, "height": 720}), [], [], []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
    page.on("request", lambda request: asked.append(request.url))

    def visit(client):
        homes.append(client.workbench.url)
        page.goto(f"{client.workbench.url}?view={client.view}")
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    errors += [page.text_content("#fault")] if page.is_visible("#fault") else []
    page.close()
    assert errors == []
    assert [url for url in asked if not url.removeprefix("blob:").startswith(tuple(homes))] == []


def point(page, canvas, across, down):
    box = page.locator(canvas).bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def pixel(page, canvas, across, down):
    script = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
    return page.locator(canvas).evaluate(script, [across, down])[:3]


def picture(page, canvas):
    return page.locator(canvas).evaluate("canvas => canvas.toDataURL()")


def colours(page, canvas):
    image = "c.getContext('2d').getImageData(0, 0, c.width, c.height)"
    script = f"c => [...new Set(new Uint32Array({image}.data.buffer))]"
    return {f"#{value.to_bytes(4, 'little')[:3].hex()}" for value in page.locator(canvas).evaluate(script)}


def places(page):
    script = "parts => parts.map(part => JSON.stringify(part.getBoundingClientRect()))"
    return page.locator(".card, .toolbar button, canvas").evaluate_all(script)


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def enter(page, field, text):
    page.locator(field).fill(text)
    page.keyboard.press("Enter")


def drag(page, canvas, start, *ends):
    page.mouse.move(*point(page, canvas, *start))
    page.mouse.down()
    for end in ends:
        page.mouse.move(*point(page, canvas, *end), steps=2)
    page.mouse.up()


def arrived(client, condition):
    """The first frame that meets the condition."""
    frame, tries = client.frame(), 500
    while not condition(frame):
        assert (tries := tries - 1), "the page's action did not arrive"
        frame = client.frame(frame["version"])
    return frame


def settled(page, client, condition):
    """The same, once the page has drawn it or a later one."""
    frame = arrived(client, condition)
    page.wait_for_function("version => document.body.dataset.ready >= version", arg=frame["version"])
    return frame


def test_the_temperon_is_explained_and_steered(visit, temperon):
    client = temperon()
    page = visit(client)
    count, still = page.locator("#count"), places(page)
    expect(page.locator("main.temperon .intro")).to_contain_text("A network of cells steers a turtle")
    expect(page.locator("#engine")).to_contain_text("Software model")

    page.click("#step")
    page.keyboard.press("ArrowRight")
    expect(count).to_have_text("2 steps")
    page.locator("#speed").fill("6.25")
    page.click("#run")
    expect(page.locator("#rate")).to_contain_text("a second")
    assert places(page) == still
    page.keyboard.press("Space")
    frame = settled(page, client, lambda frame: not frame["running"])
    expect(count).to_have_text(f"{frame['count']:,} steps")
    lamps = page.locator("#lamps li").evaluate_all("lamps => lamps.map(lamp => lamp.matches('.on'))")
    assert lamps == frame["senses"][:, -1].tolist()

    drag(page, "#world", (0.75, 0.75), (0.5, 0.25))
    dot = settled(page, client, lambda frame: np.allclose(frame["dot"], (0, -0.5), atol=0.03))["dot"]
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    moved = settled(
        page, client, lambda frame: np.allclose(frame["dot"], np.add(dot, (0.1, 0.05)), atol=1e-4)
    )
    assert moved["count"] == frame["count"] and "#ff8a5c" in colours(page, "#world")

    middle = 10.5 / 21, 0.5
    page.mouse.click(*point(page, "#weights", *middle))
    expect(page.locator("#chosen")).to_have_text("from cell 10 to cell 8")
    assert float(page.input_value("#weight")) == pytest.approx(frame["weights"][8, 10], abs=1e-4)
    for value, hue in ((-1.5, 2), (1.5, 0)):
        enter(page, "#weight", str(value))
        settled(page, client, lambda frame, value=value: frame["weights"][8, 10] == value)
        assert np.argmax(pixel(page, "#weights", *middle)) == hue
    enter(page, "#weight", "7")
    expect(page.locator("#message")).to_contain_text("from -3 to 3, not 7")
    expect(page.locator("#weight")).to_have_value("1.5")
    page.fill("#weight", "2")
    page.click("h1")
    expect(page.locator("#weight")).to_have_value("1.5")

    was_on = frame["outputs"][0, -1]
    page.mouse.click(*point(page, "#raster", 0.5, 0.015))
    expect(page.locator("#flip")).to_have_text("Cell is off" if was_on else "Cell is on")
    settled(page, client, lambda frame: frame["outputs"][0, -1] != was_on)
    page.set_viewport_size({"width": 400, "height": 720})
    assert fits_the_window(page)


def test_a_rewarded_turtle_comes_to_the_dot(visit, temperon, tmp_path):
    client = temperon()
    page = visit(client)
    page.click("#reward")
    expect(page.locator("#reward")).to_have_text("Reward: on")
    client.run(20_000)
    for across, down in ((0.3, 0.3), (0.7, 0.25)):
        before = client.frame()["dot"]
        drag(page, "#world", (across, down))
        dot = settled(page, client, lambda frame, before=before: frame["dot"] != before)["dot"]
        assert math.dist(client.frame()["poses"][0, :2], dot) > 0.5
        assert math.dist(client.run(3000)["poses"][0, :2], dot) < 0.2
    page.click("#reward")
    expect(page.locator("#reward")).to_have_text("Reward: off")
    assert Temperon.load(client.save(tmp_path / "saved.npz")).params == Temperon().params
    page.click("#undo")
    expect(page.locator("#count")).to_have_text("26,000 steps")
    expect(page.locator("#reward")).to_have_text("Reward: on")


def test_no_run_is_lost(visit, temperon, tmp_path):
    client = temperon()
    client.run(3000)
    page = visit(client)
    count, before = page.locator("#count"), [picture(page, canvas) for canvas in ("#world", "#raster")]

    def it_is_back():
        expect(count).to_have_text("3,000 steps")
        expect(page.locator("#seed")).to_have_value("1")
        assert [picture(page, canvas) for canvas in ("#world", "#raster")] == before

    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    Temperon(cells=4).save(other := tmp_path / "other.npz")
    for replace in (
        lambda: page.click("#restart"),
        lambda: enter(page, "#seed", "5"),
        lambda: page.set_input_files("#file", other),
    ):
        replace()
        expect(count).to_have_text("0 steps")
        expect(page.locator("#notice")).to_contain_text("Undo brings back the network that had 3,000 steps")
        page.click("#undo")
        it_is_back()

    page.fill("#cells", "9")
    page.click("#randomise")
    seed = settled(page, client, lambda frame: frame["cells"] == 9)["seed"]
    page.keyboard.press("Space")
    assert arrived(client, lambda frame: frame["running"])["seed"] == seed
    expect(page.locator("#run")).to_have_text("Pause")
    page.keyboard.press("Space")
    assert settled(page, client, lambda frame: not frame["running"])["seed"] == seed
    page.set_input_files("#file", saved)
    it_is_back()

    message = page.locator("#message")
    enter(page, "#seed", "1.5")
    expect(message).to_have_text("Not done: the seed must be a whole number, 0 or more")
    it_is_back()
    np.savez(foreign := tmp_path / "foreign.npz", x=[1])
    page.set_input_files("#file", foreign)
    expect(message).to_have_text("Not done: foreign.npz: it holds no network that aplysia saved")
    page.set_input_files("#file", {"name": f"{MARKUP}.npz", "mimeType": "text/html", "buffer": b"no"})
    expect(message).to_contain_text(f"{MARKUP}.npz: not a whole .npz file")
    assert page.locator("#message *").count() == 0

    page.route("**/frame?*", lambda route: route.abort())
    client.act("pause")
    expect(page.locator("#fault-cause")).to_have_text("aplysia workbench temperon --load FILE")
    page.unroute("**/frame?*")
    expect(page.locator("#fault")).to_be_hidden()


def test_three_turtles_and_a_cut(visit, temperon):
    client = temperon(cells=48, turtles=3)
    client.run(300)
    page = visit(client)
    expect(page.locator("#lamps b")).to_have_text([f"Turtle {turtle} senses" for turtle in range(3)])
    hues = page.locator("#lamps ul").evaluate_all(
        "rows => rows.map(row => row.style.getPropertyValue('--hue'))"
    )
    assert len(set(hues) & colours(page, "#world") & colours(page, "#raster")) == 3

    page.fill("#cell", "60")
    page.fill("#source", "40")
    page.click("#cut")
    expect(page.locator("#message")).to_contain_text("the cell must be a whole number from 0 to 47, not 60")
    expect(page.locator("#chosen")).to_have_text("Cells are 0 to 47")
    page.fill("#cell", "47")
    expect(page.locator("#weight")).not_to_have_value("")
    page.click("#cut")
    expect(page.locator("#weight")).to_have_value("")


def test_a_slow_a_wrong_and_a_lost_board(visit, temperon, monkeypatch, tmp_path):
    client = temperon(OnBoard("sim://temperon?cells=8&lanes=3"), cells=8, lanes=3)
    page, transact, gate = visit(client), Link.transact, threading.Event()
    count, fault, busy = (page.locator(name) for name in ("#count", "#fault", "#busy"))
    expect(page.locator("#engine")).to_have_text("Hardware on a simulated board")

    monkeypatch.setattr(Link, "transact", lambda *words: gate.wait(120) and transact(*words))
    page.click("#restart")
    expect(busy).to_contain_text("Starting the engine")
    for _ in range(4):
        page.click("#step")
    expect(busy).to_contain_text("4 steps to take")
    gate.set()
    expect(count).to_have_text("4 steps")

    def unplugged(*_):
        raise serial.SerialException("device disconnected")

    for owner, name, broken, words in (
        (Link, "transact", lambda *given: transact(*given) | 0x200, "a different result.*in the hardware"),
        (Serial, "write", unplugged, "The engine has stopped.*is the board unplugged"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, broken)
            page.click("#run" if owner is Serial else "#step")
            expect(fault).to_contain_text(re.compile(words))
            expect(page.locator("#run")).to_have_text("Run")
            steps = client.frame()["count"]
            expect(fault).to_contain_text(f"The network is safe, with {steps} steps")
        page.click("#step")
        expect(count).to_have_text(f"{steps + 1} steps")
        expect(fault).to_be_hidden()
    whole = Temperon(seed=1, cells=8)
    whole.run(steps + 1)
    assert Temperon.load(client.save(tmp_path / "saved.npz")).state == whole.state


def test_the_figures_are_explained(visit, lilarti):
    page = visit(client := lilarti(examples=12))
    blank, still = picture(page, "#forward"), places(page)
    page.click("#step")
    expect(page.locator("#lesson")).to_contain_text(re.compile("Taught “.* lobes, .*” for figure"))
    assert picture(page, "#forward") != blank
    assert not re.search(r"[A-D]=|\bkey\b|retina", page.inner_text("main.lilarti"))
    slow = client.frame()["speed"]
    for _ in range(40):
        client.act("step")
    assert client.frame()["speed"] > 4 * slow
    page.click("#run")
    expect(page.locator("#outlook")).to_contain_text("no example needed a pass")
    assert places(page) == still
    page.set_viewport_size({"width": 400, "height": 720})
    assert fits_the_window(page)


def test_digits_are_learned_drawn_and_corrected(visit, lilarti, tmp_path):
    client = lilarti(data="digits")
    client.run(500)
    page = visit(client)
    expect(page.locator("#course")).to_have_text(re.compile(r"Epoch \d+ of at most \d+"))
    page.locator("#speed").fill("6.25")
    page.click("#run")
    expect(page.locator("#course")).to_have_text("Training is finished")
    network = load_network(client.save(tmp_path / "saved.npz"))
    expect(page.locator(".score strong")).to_have_text(
        [f"{network.accuracy(part):.1%}" for part in load_data("digits").split()]
    )

    strokes = {"1": [(0.52, 0.05), (0.52, 0.95)], "7": [(0.3, 0.08), (0.75, 0.08), (0.4, 0.95)]}
    for digit, stroke in strokes.items():
        page.click("#clear")
        settled(page, client, lambda frame: not frame["ink"].any())
        drag(page, "#retina", *stroke)
        ink = settled(page, client, lambda frame: frame["ink"][-1].any())["ink"]
        assert (ink % 1).any()
        expect(page.locator("#answer")).to_have_text(digit)
    page.click("#questions button >> text=2")
    expect(page.locator("#answer")).to_have_text("2")
    expect(page.locator("#lesson")).to_have_text("Taught “2” for your drawing")
    expect(page.locator("#outlook")).to_contain_text("You have taught it more since")
    expect(page.locator("#notice")).to_contain_text("the network from before that change")
    page.click("#undo")
    expect(page.locator("#answer")).to_have_text("7")
    expect(page.locator("#outlook")).not_to_contain_text("You have taught")


def captions(page, canvas):
    """The left, right and height of each text that is drawn on the canvas."""
    script = """canvas => {
        const pen = canvas.getContext("2d"), drawn = [];
        const half = (text) => pen.measureText(text).width / 2;
        pen.fillText = (text, x, y) => drawn.push([x - half(text), x + half(text), y]);
        onresize();
        return drawn;
    }"""
    return page.locator(canvas).evaluate(script)


def test_a_table_is_asked_by_name_and_stays_text(visit, lilarti, tmp_path):
    names, kinds = [MARKUP, "soil", *(f"x{n}" for n in range(28))], (MARKUP, "plain")
    rows = [[n % 7 + 10 * (n % 2), kinds[n % 3 % 2], *[n // 2 % 2] * 28, kinds[n % 2]] for n in range(24)]
    with (table := tmp_path / f"{'long ' * 40}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[*names, "label"], *rows])
    client = lilarti(data=table)
    client.run()
    page = visit(client)
    expect(page.locator("#fields span")).to_have_text(names)
    expect(page.locator("#questions button")).to_have_text([MARKUP, "plain"])
    expect(page.locator(".asked p")).to_have_text(
        [re.compile(r"^row \d+, held back$"), re.compile("^Right answer")]
    )
    page.select_option("#fields select", "plain")
    for value, answer in (("14.5", "plain"), ("2.25", MARKUP)):
        enter(page, "#fields input >> nth=0", value)
        frame = settled(page, client, lambda frame, value=value: frame["fields"][0]["value"] == float(value))
        expect(page.locator("#answer")).to_have_text(answer)
    assert frame["fields"][1]["value"] == "plain"
    for value, rule in (("", "a number"), ("1e200", "within 1e+150 of 0")):
        enter(page, "#fields input >> nth=0", value)
        expect(page.locator("#message")).to_have_text(f"Not done: {MARKUP} must be {rule}")
        expect(page.locator("#fields input").first).to_have_value("2.25")
    assert page.locator("main img").count() == 0
    pairs = list(itertools.combinations(captions(page, "#forward"), 2))
    assert pairs and all(a[1] < b[0] or b[1] < a[0] or abs(a[2] - b[2]) > 11 for a, b in pairs)
