import pytest

from tests.reading.books import of_html, read

YAML = "```yaml\narm:\n  joints: 6\n\nend: 1\n```"
LINES = ["arm:", "  joints: 6", "", "end: 1"]


def lines_as(template, joiner=""):
    return joiner.join(template.format(line, number) for number, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "inner",
    [
        lines_as("{}", "\n"),
        lines_as("{}<br>").replace(" ", "&nbsp;"),
        lines_as('<span class="token-line">{}<br></span>'),
        lines_as('<div class="token-line">{}<br></div>').replace("><br>", ">\n<br>"),
        lines_as('<span class="line">{}</span>', "\n"),
        lines_as('<span class="line">{}</span>'),
        lines_as('<span class="line">{}</span><br>'),
        lines_as('<div class="ec-line"><div class="gutter">{1}</div><div class="code">{0}\n</div></div>'),
        lines_as('<span class="linenos">{1}</span>{0}', "\n"),
        lines_as('<span class="x-line-number">{1}</span>{0}', "\n"),
        lines_as('<span style="user-select:none">{1}</span>{0}', "\n"),
        lines_as("<li>{}</li>"),
    ],
)
def test_code_keeps_its_spaces_however_its_lines_are_marked(inner):
    assert of_html(f'<pre><code class="language-yaml">{inner}</code></pre>') == [YAML]


def test_code_comes_without_its_numbers_label_and_button():
    code = f'<pre class="language-yaml">{lines_as("{}", chr(10))}</pre>'
    table = f'<table><tr><td class="linenos"><pre>1\n2</pre><td class="code">{code}</table>'
    boxed = f"<div><div><span>YAML</span><span>Copy code</span></div>{code}<button>Run</button></div>"
    assert of_html(table + boxed) == [YAML, YAML]


def test_a_table_with_lines_of_code_keeps_every_row():
    code, header = "<pre>for x in y:\n  go(x)</pre>", "| Form | Use | Code |\n| --- | --- | --- |\n"
    rows = f"<tr><td>if<td>Choice<td><pre>if x: y</pre><tr><td>for<td>Loop<td>{code}<tr><td>pass<td><td>None"
    assert of_html(f"<table><tr><th>Form<th>Use<th>Code{rows}</table>") == [
        f"{header}| if | Choice | `if x: y` |\n| for | Loop |  |",
        "```\nfor x in y:\n  go(x)\n```",
        f"{header}| pass |  | None |",
    ]


def test_listings_side_by_side_have_the_names_of_their_columns():
    table = "<table><tr><th>Old<th>New<tr><td><pre>a\nb</pre><td><pre>c\nd</pre></table>"
    assert of_html(table) == ["Old:", "```\na\nb\n```", "New:", "```\nc\nd\n```"]


def test_a_fence_outgrows_the_backticks_in_its_code():
    assert of_html("<pre>```\nx\n```</pre><p>Type <code>a`b</code>.") == ["````\n```\nx\n```\n````", "Type ``a`b``."]


TEX = r"\tau = J^T F"
KATEX = (
    '<span class="katex"><span class="katex-mathml"><math><semantics><mi>τ</mi>'
    f'<annotation encoding="application/x-tex">{TEX}</annotation></semantics></math></span>'
    '<span class="katex-html" aria-hidden="true">τ=JTF</span></span>'
)


@pytest.mark.parametrize(
    "formula",
    [
        KATEX,
        f'<span class="arithmatex">${TEX}$</span>',
        rf'<span class="math inline">\( {TEX} \)</span>',
        f'<span class="MathJax_Preview">τ</span><span class="MathJax">τ</span><script type="math/tex">{TEX}</script>',
        f'<img class="math" alt="{TEX}">',
        f'<math alttext="{TEX}"><mi>τ</mi></math>',
        rf'\({TEX}\)<script src="mathjax.js"></script>',
    ],
)
def test_a_formula_is_its_tex_once_in_its_sentence(formula):
    assert of_html(f"<p>So {formula} holds.</p>") == [f"So ${TEX}$ holds."]


def test_display_math_is_a_block_and_keeps_its_number():
    numbered = rf'<div class="math"><span class="eqno">(3)<a class="headerlink">#</a></span>\[{TEX}\]</div>'
    assert of_html(f'<span class="katex-display">{KATEX}</span>{numbered}') == [
        f"$$\n{TEX}\n$$",
        f"$$\n{TEX} \\tag{{3}}\n$$",
    ]


def test_mathml_without_tex_keeps_its_structure():
    mathml = "<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>"
    assert of_html(f"<p><mjx-container><svg><g/></svg>{mathml}</mjx-container>") == [r"$\frac{a}{b^{2}}$"]


def test_a_section_that_is_only_named_math_keeps_its_prose():
    assert of_html('<div class="math"><p>Sums.</p><img alt="A graph"></div>') == ["Sums.", "A graph"]


def test_powers_are_not_run_into_their_base():
    assert of_html("<p>10<sup>-3</sup> m, 2<sup>n+1</sup>, the 4<sup>th</sup>, x<sub>i</sub>") == [
        "10⁻³ m, 2^(n+1), the 4th, x_i"
    ]


def test_tables_keep_their_rows_with_spans_filled_in():
    table = (
        "<table><caption>Table 1</caption><tr><th rowspan=2>Joint<th colspan=2>Limit<tr><th>A<th>V"
        "<tr><td rowspan=2><p>knee</p><td>5<td><code>a|b</code><tr><td>2<td>x<br>y</table>"
    )
    assert of_html(table) == [
        "Table 1",
        "| Joint | Limit A | Limit V |\n| --- | --- | --- |\n| knee | 5 | `a\\|b` |\n| knee | 2 | x y |",
    ]


def test_a_first_row_of_data_is_not_taken_for_a_header():
    assert of_html("<table><tr><td>a<td>1<tr><td>b<td>2</table>") == ["|  |  |\n| --- | --- |\n| a | 1 |\n| b | 2 |"]


def test_a_layout_table_is_read_as_text():
    box = '<table><tr><td rowspan=2><img alt="[Tip]"><th>Tip<tr><td><p>Oil it.</table>'
    assert of_html(box) == ["Tip", "Oil it."]


def test_lists_keep_numbers_and_depth_around_code():
    steps = "<ol start=3><li>Run<pre>a\n b</pre>and wait<li><p>Stop</p><p>now</p><ul><li>left<li>right</ul></ol>"
    assert of_html(steps) == ["3. Run", "```\na\n b\n```", "and wait", "4. Stop now\n  - left\n  - right"]


@pytest.mark.parametrize(
    "tabs",
    [
        "<ul role=tablist><li role=tab>Linux<li role=tab>Mac</ul>"
        "<div><div role=tabpanel>Use apt.</div><div role=tabpanel hidden>Use brew.</div></div>",
        "<div><div role=tablist><button role=tab>Linux</button><button role=tab>Mac</button></div></div>"
        "<div role=tabpanel>Use apt.</div><div role=tabpanel style='display:none'>Use brew.</div>",
        "<div class=tabbed-set><input><div class=tabbed-labels><label>Linux</label><label>Mac</label></div>"
        "<div><div class=tabbed-block>Use apt.</div><div class=tabbed-block>Use brew.</div></div></div>",
    ],
)
def test_each_tab_has_its_label(tabs):
    assert of_html(tabs) == ["Linux\nUse apt.", "Mac\nUse brew."]


def test_nested_tabs_keep_their_own_labels():
    def tabs(*pairs):
        labels = "".join(f"<li role=tab>{label}" for label, _ in pairs)
        return f"<ul role=tablist>{labels}</ul>" + "".join(f"<div role=tabpanel>{body}</div>" for _, body in pairs)

    assert of_html(tabs(("A", tabs(("X", "x."), ("Y", "y."))), ("B", "b."))) == ["A\nX\nx.", "Y\ny.", "B\nb."]


def test_notes_of_every_kind_are_kept():
    assert of_html(
        '<div class="admonition"><p class="admonition-title">Warning</p><p>Hot.</p></div>'
        "<details><summary>Answer</summary><p>Six.</p></details>"
        '<p>One<span class="sidenote">In the margin.</span> sentence.</p>'
        '<figure><img alt="An arm" src="a.png"><figcaption>Figure 1</figcaption></figure><img alt="a.png">'
        '<aside class="footnote"><span class="label">[<a role="doc-backlink" href="#r">1</a>]</span><p>Foot.</aside>'
        '<footer class="footnotes"><p>Last. <a href="#r">↩</a></p></footer>'
    ) == [
        "Warning\nHot.",
        "Answer\nSix.",
        "One sentence.",
        "In the margin.",
        "An arm",
        "Figure 1",
        "[1]\nFoot.",
        "Last.",
    ]


def test_what_a_reader_cannot_see_is_left_out():
    hidden = '<p hidden>A</p><p style="display: none">B</p><span class="sr-only">C</span><!-- D --><script>E</script>'
    assert of_html(f'{hidden}<p aria-hidden="true">Seen.</p><div class="collapse" hidden>Folded.</div>') == [
        "Seen.",
        "Folded.",
    ]


@pytest.mark.parametrize(
    "heading",
    [
        '<h2 id="x">Joints<a class="hash-link" href="#x">&#8203;</a></h2>',
        '<h2 id="x"><a class="header" href="#x">Joints</a></h2>',
        '<h2 id="x"><a href="#x">#</a> Joints</h2>',
        '<section id="x"><span id="old"></span><h2>Joints<a class="headerlink" href="#x">¶</a></h2></section>',
        '<h2><a id="x"></a>Joints</h2>',
        '<h2>Joints<a id="x" href="#x">#</a></h2>',
        '<a name="x"></a><h2>Joints</h2>',
    ],
)
def test_a_heading_has_the_id_that_leads_to_it(heading):
    [page] = read({"a.html": f"<h1>T</h1><p>Text.</p>{heading}<p>More.</p><h2>Bare</h2>"}).pages
    assert [(b.text, b.anchor) for b in page.blocks if b.level == 2] == [("Joints", "x"), ("Bare", None)]


def test_a_self_closed_anchor_in_xhtml_swallows_nothing():
    xhtml = '<?xml version="1.0"?><html><head><title/></head><body><h1><a id="t"/>T</h1><script/><p>Text.</p>'
    [page] = read({"a.xhtml": xhtml}).pages
    assert [(block.text, block.anchor) for block in page.blocks] == [("T", "t"), ("Text.", None)]


def test_text_after_the_end_tag_and_in_unclosed_tags_is_kept():
    [page] = read({"a.html": "<body><h1>T</h1>" + "<font><b>w " * 300 + "</body></html><p>Late."}).pages
    assert " ".join(block.text for block in page.blocks).split() == ["T", *["w"] * 300, "Late."]


def test_ruby_readings_do_not_cut_a_word():
    word = "<ruby>\n歯<rp>(</rp><rt>は</rt><rp>)</rp>\n</ruby><ruby><rb>車</rb><rt>ぐるま</rt></ruby>"
    assert of_html(f"<p>{word}が回る。</p>") == ["歯車が回る。"]


def test_the_old_line_of_a_diff_is_kept():
    assert of_html("<pre><del>- a</del>\n<ins>+ b</ins></pre>") == ["```\n- a\n+ b\n```"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<ol type="a" start=2><li>Cam<li>Gear</ol>', "- b. Cam\n- c. Gear"),
        ('<ol class="upperroman"><li>Cam<li>Gear</ol>', "- I. Cam\n- II. Gear"),
        ("<ul><li><input type=checkbox checked> Cam<li><input type=checkbox>Gear</ul>", "- ☒ Cam\n- ☐ Gear"),
    ],
)
def test_an_item_keeps_its_letter_or_its_tick(markup, expected):
    assert of_html(markup) == [expected]


def test_a_footnote_that_is_cited_twice_has_its_number_and_its_link_both_times():
    marks = [f'<sup class="footnote-ref"><a href="#fn1">{text}</a></sup>' for text in ("[1]", "[1:1]")]
    html = f"<h1>T</h1><p>Fuse.{marks[0]} Again.{marks[1]}</p><ol><li id=fn1>Slow.</ol>"
    paragraph = read({"a.html": html}).pages[0].blocks[1]
    assert (paragraph.text, [mark.href for mark in paragraph.marks]) == ("Fuse.¹ Again.¹", ["#note-1"] * 2)
