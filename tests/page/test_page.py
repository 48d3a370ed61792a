"""`map --format html`, as someone uses it in Chromium."""

import itertools
import re

from playwright.sync_api import expect


def box(page, name):
    return page.locator(".box", has=page.get_by_text(name, exact=True))


def expect_boxes(page, *names):
    expect(page.locator(".box")).to_have_count(len(names))
    assert sorted(page.locator(".box .name").all_text_contents()) == sorted(names)


def click_arrow(page, title):
    """With the mouse, on the line itself."""
    line = page.locator(".arrow", has_text=title).locator(".line")
    point = line.evaluate("""line => {
        const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
        const [frame, area] = [line.ownerSVGElement.getBoundingClientRect(), line.ownerSVGElement.viewBox.baseVal];
        const scale = frame.width / area.width;
        return [frame.left + (x - area.x) * scale, frame.top + (y - area.y) * scale];
    }""")
    page.mouse.click(*point)


def test_importers_stand_above_what_they_import_and_no_boxes_overlap(show, shop):
    page = show(shop)
    expect_boxes(page, "Database", "Inventory", "Orders", "Payments", "reports", "syncs")
    tops = [box(page, name).bounding_box()["y"] for name in ["Payments", "Orders", "Database"]]
    assert tops[0] < tops[1] < tops[2]
    for a, b in itertools.combinations([it.bounding_box() for it in page.locator(".box").all()], 2):
        axes = [("x", "width"), ("y", "height")]
        assert any(a[at] + a[size] < b[at] or b[at] + b[size] < a[at] for at, size in axes)


def test_an_arrow_lists_its_imports_and_the_marks_stand_out(show, shop):
    page = show(shop)
    expect(page.locator(".arrow.finding title")).to_have_text(["Orders → Payments: 1 import"])
    expect(page.locator(".arrow.baselined title")).to_have_text(["Payments → Orders: 2 imports"])
    lines = [page.locator(f".arrow.{it} .line").first for it in ["plain", "finding", "baselined"]]
    assert len({line.evaluate("it => getComputedStyle(it).stroke") for line in lines}) == 3

    click_arrow(page, "Payments → Orders")
    places = page.locator(".import .place")
    expect(places).to_have_text(["src/payments/refund.ts:1", re.compile("src/payments/service.ts")])
    expect(page.locator(".import.baselined")).to_contain_text(
        "findOrder from src/orders/repository"
    )
    expect(page.locator(".note.baselined")).to_contain_text("which is internal to Orders")


def test_a_cycle_shows_the_fewest_imports_that_break_it(show, project):
    for name, target in [("a", "b"), ("b", "c")]:
        for file in range(3):
            project.write(f"{name}/{file}.py", f"import {target}.end\n")
        project.write(f"{target}/end.py", "")
    project.write("c/back.py", "\n\nimport a.start\n")
    project.write("a/start.py", "")
    page = show(project)
    expect(page.locator(".arrow.cut title")).to_have_text(["c → a: 1 import"])
    cycle = page.locator("section", has_text="a, b and c depend on each other")
    cycle.get_by_role("button", name="c → a").click()
    expect(page.locator(".import.cut .place")).to_have_text(["c/back.py:3"])


def test_a_folder_opens_and_back_returns(show, shop):
    page = show(shop)
    box(page, "Orders").click()
    expect(page.locator("#panel")).to_contain_text("Record what a customer has agreed to buy.")
    box(page, "Orders").dblclick()
    expect_boxes(page, "checkout.ts", "repository.ts", "service.ts")
    expect(box(page, "checkout.ts").get_by_label("1 finding")).to_be_visible()
    page.reload()
    expect(page.locator("#trail button")).to_have_text(["shop", "src", "Orders"])
    page.go_back()
    expect(box(page, "Payments")).to_be_visible()


def test_search_and_focus(show, shop):
    page = show(shop)
    page.get_by_role("combobox").fill("repos")
    page.get_by_role("option", name="repository.ts").click()
    expect(box(page, "repository.ts")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Focus", exact=True).click()
    expect_boxes(page, "Payments", "service.ts", "repository.ts", "Database")
    lefts = [box(page, it).bounding_box()["x"] for it in ["Payments", "repository.ts", "Database"]]
    assert lefts[0] < lefts[1] < lefts[2]
    page.get_by_role("combobox").fill("nowhere")
    expect(page.get_by_role("listbox")).to_have_text("Nothing has that name.")


def test_the_matrix_has_a_cell_for_each_arrow(show, shop):
    page = show(shop)
    arrows = sorted(page.locator(".arrow title").all_text_contents())
    page.get_by_role("button", name="Matrix").click()
    assert sorted(cell.get_attribute("title") for cell in page.locator(".cell").all()) == arrows
    page.locator(".cell.finding").click()
    expect(page.locator(".import .place")).to_have_text(["src/orders/checkout.ts:2"])


def test_the_keyboard_alone_will_do(show, shop):
    page = show(shop)
    keys, heading = page.keyboard, page.get_by_role("heading", level=1)
    keys.press("/")
    keys.type("invent")
    keys.press("Enter")
    expect(box(page, "Inventory")).to_be_focused()
    keys.press("ArrowDown")
    expect(box(page, "Database")).to_be_focused()
    keys.press("Space")
    expect(heading).to_have_text("Database")
    keys.press("f")
    expect_boxes(page, "Database", "Inventory", "Orders", "Payments")
    keys.press("Escape")
    expect(box(page, "syncs")).to_be_visible()
    keys.press("Enter")
    expect_boxes(page, "client.ts")
    keys.press("Backspace")
    expect(box(page, "Database")).to_be_focused()
    for key in ["d", "Tab", "Tab", "Tab", "Enter"]:
        keys.press(key)
    expect(page.locator(".import")).to_contain_text(["from src/db/client.ts"])
    for key in ["Escape", "m", "ArrowDown", "ArrowRight", "Enter"]:
        keys.press(key)
    expect(page.locator(".cell[aria-pressed=true]")).to_be_focused()


def test_it_follows_the_systems_theme_until_told_otherwise(show, shop):
    page = show(shop)
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 248, 250)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 248, 250)")


def test_names_and_spec_text_stay_text(show, project):
    folder = "<img src=x onerror=alert(1)>\"'&amp;"
    project.write(f"{folder}/CONCEPT.md", "# concept: A\n## purpose\nNot `</script><b>bold`.\n")
    project.write(f"{folder}/<!--<script>.ts", "import '../b/b';\n")
    project.write("b/b.ts", "")
    page = show(project)
    click_arrow(page, "A → b")
    expect(page.locator(".import .place")).to_have_text([f"{folder}/<!--<script>.ts:1"])
    box(page, "A").click()
    expect(page.locator("#panel")).to_contain_text("Not </script><b>bold.")
    expect(page.locator("img, b")).to_have_count(0)


def test_arrows_that_a_longer_way_implies_show_on_request(show, project):
    for one, other in itertools.combinations(range(8), 2):
        project.write(f"m{one}/to{other}.ts", f"import '../m{other}/index';\n")
        project.write(f"m{other}/index.ts", "")
    page = show(project)
    expect(page.locator(".arrow")).to_have_count(7)
    box(page, "m0").click()
    expect(page.locator(".arrow.lit")).to_have_count(7)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="7 of 28 arrows").click()
    expect(page.locator(".arrow")).to_have_count(28)


def test_the_first_view_of_1000_modules_is_small_whatever_their_files(show, project):
    sizes = []
    for files in [range(1), range(1, 4)]:
        for module, file in itertools.product(range(1000), files):
            project.write(f"src/m{module}/CONCEPT.md", "")
            project.write(f"src/m{module}/f{file}.ts", f"import '../m{module // 2}/f0';\n")
        page = show(project)
        assert 1 < page.locator(".box").count() <= 12
        sizes.append(page.locator("body *").count())
    assert sizes[0] == sizes[1]
    assert (project.root / "map.html").stat().st_size < 5_000_000

    page.get_by_role("combobox").fill("m333")
    page.keyboard.press("Enter")
    page.keyboard.press("f")
    expect_boxes(page, "m666", "m667", "m333", "m166")


def test_a_sparse_folder_shows_the_folders_in_its_folders(show, project):
    folders = ["apps/client", "apps/server", "packages/db", "packages/ui"]
    for folder, file in itertools.product(folders, range(3)):
        project.write(f"{folder}/f{file}.ts", "")
    page = show(project)
    page.get_by_role("button", name="Folders").click()
    expect_boxes(page, *folders)
