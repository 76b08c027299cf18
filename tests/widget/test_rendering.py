"""How claims and citations are drawn."""

from playwright.sync_api import expect

from askbook.models.answers import Claim
from askbook.text.markup import inline_parts
from tests.widget.stage import LABEL, SENTENCE, answer, citation, claim, error, not_found

PROBE = '<i id="probe">x</i>'


def test_citations_come_from_claims_and_show_their_quote_and_label(reader):
    claims = Claim(text="Use `q[1]` first.", citations=(1, 2)), Claim(text="Then [2] more.", citations=(2, 7))
    turn = reader.ask(answer(*claims, citations=[citation(), citation(2, "Second.", "/b", "Source: B")]))
    expect(turn.locator("a.number")).to_have_text(["1", "2", "2"])
    expect(turn.locator("a.number").last).to_have_attribute("href", f"{reader.site.url}/b")
    expect(turn.get_by_role("listitem")).to_have_text([f"{LABEL}1{SENTENCE}", "Source: B2Second."])
    expect(turn).not_to_contain_text("not for the widget")


def test_a_quoted_answer_says_so_and_shows_each_quote_once(reader):
    turn = reader.ask(answer(SENTENCE, status="quoted", degraded=["generator", "budget"]))
    expect(turn).to_contain_text("Quoted from the book")
    expect(turn).to_contain_text("Today's limit")
    expect(turn.get_by_text(SENTENCE)).to_have_count(1)
    expect(turn.get_by_role("link", name=LABEL, exact=True)).to_be_visible()


def test_only_a_doubtful_claim_is_marked_and_a_missing_check_is_named(reader):
    expect(reader.ask(answer("Sure.", degraded=["verifier"]))).to_contain_text("could not be checked")
    turn = reader.ask(answer("Sure.", Claim(text="It takes 9 A.", citations=(1,), uncertain=True, support="doubtful")))
    expect(turn.locator(".badge")).to_have_text(["uncertain"])
    expect(turn.locator(".uncertain")).to_have_text(["It takes 9 A."])
    expect(turn).to_contain_text("Check it in the book")


def test_a_claim_that_nothing_checked_never_looks_checked(reader):
    turn = reader.ask(answer("Sure.", claim("Son 9 A.", support="unchecked")))
    expect(turn.locator(".badge")).to_have_text(["not checked"])
    expect(turn.locator(".uncertain")).to_have_text(["Son 9 A."])
    expect(turn.locator(".note")).to_contain_text("could not be checked against its quote")


def test_worked_claims_stand_apart_and_name_the_sections_of_their_method(reader):
    labels = "Source: Chapter 4, Section 4.5 - Scores", "Source: Averages - The median"
    cited = [citation(n, label=label) for n, label in enumerate(labels, 1)]
    claims = "Subtract the mean.", claim("Yours is 1.5.", kind="worked"), claim("So 7.", (1, 2), kind="worked")
    worked = reader.ask(answer(*claims, citations=cited)).locator(".worked")
    expect(worked.locator(".caption")).to_have_text("Worked from Section 4.5, Averages - The median")
    expect(worked).to_contain_text("Yours is 1.5.")
    expect(worked).not_to_contain_text("Subtract")


def test_only_the_closest_passage_says_that_it_may_not_answer(reader):
    warning = "This may not answer your question"
    expect(reader.ask(answer(SENTENCE, status="quoted"))).not_to_contain_text(warning)
    expect(reader.ask(answer(SENTENCE, status="quoted", closest=True))).to_contain_text(warning)


def test_code_keeps_its_spaces_and_can_be_copied(reader):
    code = "arm:\n  joints: 6\n\n  cost: $a$ | `b`\n```"
    reader.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    turn = reader.ask(answer(f"````yaml\n{code}\n````"))
    assert turn.locator("pre").inner_text() == code
    reader.button("Copy").click()
    expect(reader.button("Copied")).to_be_visible()
    assert reader.page.evaluate("navigator.clipboard.readText()") == code


def test_items_and_rows_of_neighbouring_claims_make_one_list_and_one_table(reader):
    header = "| Kind | Use |\n| --- | --- |\n"
    turn = reader.ask(answer("3. Plan\n  - Map", "4. Move", f"{header}| Topic | `a\\|b` |", f"{header}| Service | c |"))
    expect(turn.locator("ol > li")).to_have_text(["PlanMap\u20601", "Move\u20601"])
    expect(turn.locator("ol > li").first).to_have_attribute("value", "3")
    expect(turn.locator("ol ul > li")).to_contain_text(["Map"])
    expect(turn.locator("th")).to_have_text(["Kind", "Use"])
    expect(turn.locator("td")).to_contain_text(["Topic", "a|b", "Service", "c"])


def test_math_is_loaded_only_when_needed_and_only_from_the_api(reader):
    fetched = []
    reader.page.on("request", lambda request: fetched.append(request.url))
    reader.visit(head="<script>katex = 'the site has its own'</script>")
    reader.ask(answer("It costs $5 to $10, or `$HOME$`."))
    assert not any("/widget/" in url for url in fetched)
    turn = reader.ask(answer("So $\\tau = J^T F$, not $\\frac{$.", "$$\n\\frac{a}{b}\n$$"))
    expect(turn.locator("annotation")).to_have_text(["\\tau = J^T F", "\\frac{a}{b}"])
    expect(turn.locator(".raw")).to_have_text("\\frac{")
    reader.page.wait_for_function("() => [...document.fonts].some(font => font.status == 'loaded')")
    assert all(url.startswith((reader.site.url, reader.api.url)) for url in fetched)
    assert reader.page.evaluate("katex") == "the site has its own"


def test_the_tex_and_emphasis_that_models_write_are_drawn_also_in_labels(reader):
    claims = "So \\(a\\) is **very** *big*, not 2**8 or a * b * c.", "It is $$b\n+ c$$ here.", "\\[\nd\n\\]"
    turn = reader.ask(answer(*claims, citations=[citation(label="Source: The $e$ rule")]))
    expect(turn.locator("annotation")).to_have_text(["a", "b + c", "d", "e"])
    expect(turn.locator("strong, em")).to_have_text(["very", "big"])
    expect(turn).to_contain_text("not 2**8 or a * b * c.")


def test_a_long_inline_formula_scrolls(reader):
    formula = reader.ask(answer(f"So $\\frac{{{'x + ' * 40}1}}{{2}}$ it is.")).locator(".math")
    expect(formula).to_have_css("overflow-x", "auto")
    assert formula.evaluate("formula => formula.scrollWidth > formula.clientWidth")
    assert reader.page.locator(".scroller").evaluate("area => area.scrollWidth - area.clientWidth") == 0


def test_math_that_failed_to_load_shows_its_tex_and_loads_next_time(reader):
    reader.api.broken.add("/widget/math.js")
    expect(reader.ask(answer("So $x^2$.")).locator(".raw")).to_have_text("x^2")
    reader.api.broken.clear()
    expect(reader.ask(answer("So $x^3$.")).locator(".katex")).to_be_visible()


def test_inline_marks_are_read_as_python_reads_them(reader):
    text = "Pay $5 or $10 for `` a`b `` and $x$, $ y$, `$z$`, \\$w$, $$k$$ or $m$2 and **kwargs."
    turn = reader.ask(answer(text))
    parts = inline_parts(text)
    expect(turn.locator("annotation")).to_have_text([content for kind, content in parts if kind == "math"])
    expect(turn.locator("code")).to_have_text([content for kind, content in parts if kind == "code"])
    expect(turn).to_contain_text("**kwargs")


def test_no_text_is_ever_markup(reader):
    cited = [citation(quote=PROBE, label=PROBE)]
    claims = PROBE, '`<joint name="knee">`', f"```{PROBE}\n```", f"| {PROBE} |", "$\\href{/x}{y} \\htmlId{probe}{x}$"
    turn = reader.ask(answer(*claims, citations=cited), PROBE)
    expect(turn.locator("code").first).to_have_text('<joint name="knee">')
    expect(turn.get_by_text(PROBE, exact=True)).to_have_count(4)
    expect(turn.locator(".katex")).to_be_visible()
    expect(reader.ask(not_found(PROBE))).to_contain_text(PROBE)
    expect(reader.ask(error(400, PROBE))).to_contain_text(PROBE)
    expect(reader.page.locator("#probe, joint, .katex a")).to_have_count(0)


def test_only_web_addresses_become_links(reader):
    urls = ["javascript:void(0)", " JAVA\tSCRIPT:void(0)", "data:text/html,x", "file:///a", "http://[", "", "docs/a"]
    turn = reader.ask(answer("Yes.", citations=[citation(n, url=url) for n, url in enumerate(urls, 1)]))
    expect(turn.locator(".source")).to_have_count(len(urls))
    assert turn.locator("a").evaluate_all("links => links.map(link => link.href)") == [f"{reader.site.url}/docs/a"]
