import pytest

from tests.reading.books import failures, of_markdown, paths, read, reasons


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        ("A **bold** [link](x.md)\\. with `a_b`\nand &amp;.", ["A bold link. with `a_b` and &."]),
        ("```yaml\narm:\n  joints: 6\n```", ["```yaml\narm:\n  joints: 6\n```"]),
        ("- a\n\n  ```\n  if x:\n  \ty\n  ```", ["- a", "```\nif x:\n\ty\n```"]),
        ("Text\n\n    old\n      style", ["Text", "```\nold\n  style\n```"]),
        ("```mermaid\ngraph TD\n  A --> B\n```", ["```mermaid\ngraph TD\n  A --> B\n```"]),
        ('```js title="a.js" {2}\n// highlight-next-line\nx\n```', ["a.js", "```js\nx\n```"]),
        ("```md\nimport A from 'a';\n:::note\n<B/>\n```", ["```md\nimport A from 'a';\n:::note\n<B/>\n```"]),
        ("So $a_1 * b_2 \\{ * c$, at $5 or $10.", ["So $a_1 * b_2 \\{ * c$, at $5 or $10."]),
        ("So\n$$\na\n- b\n$$\nholds.", ["So", "$$\na\n- b\n$$", "holds."]),
        ("So $$a\n= b\n$$\n\nholds. $$c$$", ["So", "$$\na\n= b\n$$", "holds.", "$$\nc\n$$"]),
        ("\\begin{align}\na \\\\\nb\n\\end{align}", ["$$\n\\begin{align}\na \\\\\nb\n\\end{align}\n$$"]),
        ("So \\(x^2\\) holds \\(as said\\).", ["So $x^2$ holds (as said)."]),
        ("$$\nnever closed\n\n## Next\n\nText.", ["$$ never closed", "Next", "Text."]),
        (":::warning\nHot.\n:::\nAfter.", ["Warning\nHot.", "After."]),
        (":::tip[Oil **it**]\n- Often.\n:::", ["Oil it", "- Often."]),
        ("::::note Outer\n:::info\nIn.\n:::\n::::", ["Outer\nInfo\nIn."]),
        (
            '!!! note "Mind"\n    One.\n\n    ```\n    a\n     b\n    ```\nOut.',
            ["Mind\nOne.", "```\na\n b\n```", "Out."],
        ),
        ('=== "C"\n\n    In C.\n\n=== "Go"\n\n    In Go.', ["C\nIn C.", "Go\nIn Go."]),
        ("/// tab | C\nIn C.\n///\n\n/// is a comment", ["C\nIn C.", "/// is a comment"]),
        ("The limit is ~~5 A~~ 2 A.", ["The limit is 2 A."]),
        ('![A cam](a.png){: data-title="The cam"}', ["A cam", "The cam"]),
        ("> [!CAUTION]\n> Sharp.", ["Caution\nSharp."]),
        ('{% tab title="Mac" %}\nBrew.\n{% endtab %}', ["Mac\nBrew."]),
        ("```{note}\n:class: x\nSee {ref}`this <y>`.\n```", ["Note\nSee this."]),
        ("```{math}\n:label: a\nx^2\n```\n\nSo {math}`x_1`.", ["$$\nx^2\n$$", "So $x_1$."]),
        ("```{only} html\nShown.\n```", ["Shown."]),
        ("::: {.panel-tabset}\n## R\nIn R.\n\n## Go\nIn Go.\n:::", ["R\nIn R.", "Go\nIn Go."]),
        ("A PID loop.\n\n*[PID]: Proportional, integral, derivative", ["A PID loop."]),
        ("Fuse.[^a]\n\n[^a]: Slow.", ["Fuse.¹", "1. Slow."]),
        ("[TOC]\n\n![An arm](a.png){ width=300 }<!-- hidden -->", ["An arm"]),
        ("<details><summary>Why</summary>\n\nIt **is**.\n\n</details>", ["Why\nIt is."]),
        ('<div class="grid" markdown>\nA **b**.\n</div>', ["A b."]),
        ("Press <kbd>Ctrl</kbd>, give <your-name> a List<String>.", ["Press Ctrl, give <your-name> a List<String>."]),
        ("import numpy first, and export it from there.", ["import numpy first, and export it from there."]),
        ("| a | b |\n|---|---|\n| `x\\|y` | 1<br/>2 |", ["| a | b |\n| --- | --- |\n| `x\\|y` | 1 2 |"]),
    ],
)
def test_markdown_reads_as_its_site_shows_it(source, blocks):
    assert of_markdown(source) == blocks


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        ("import A from '@theme/A';\nimport {\n  B,\n} from 'b'\nimport './a.css';\n\nText.", ["Text."]),
        ("export const Hi = ({a}) => {\n  const b = '}';\n\n  return <b>it's</b>;\n};\n\n<Hi>Text.</Hi>", ["Text."]),
        ("export const volts = 24;\n\nUse {volts} V{' '}now. {/* no */}", ["Use 24 V now."]),
        ("{/*\n\nA draft.\n\n*/}\n\nThe set {a, b}.", ["The set {a, b}."]),
        ("<Box style={{a: '>'}} on={() => x > 1}\n\n  wide>\n    Deep **text**.\n</Box>", ["Deep text."]),
        ('<Figure src={require("./a.png").default} alt="An arm" />\n\n<Quiz id={3} />', ["An arm"]),
        ('<Admonition type="tip">\n\nOil it.\n\n</Admonition>', ["Tip\nOil it."]),
        ('<CodeBlock language="py">{`if x:\n\n    y`}</CodeBlock>', ["```py\nif x:\n\n    y\n```"]),
        ("```mdx-code-block\n<Box>\n```\n\nIn.\n\n```mdx-code-block\n</Box>\n```", ["In."]),
        ("<ul>\n  {items.map((item) => (\n\n    <li>{item}</li>\n  ))}\n</ul>\n\nText.", ["Text."]),
        (
            "<table>\n  <tr><th>a</th><th>b</th></tr>\n  <tr><td>1</td><td>2</td></tr>\n</table>",
            ["| a | b |\n| --- | --- |\n| 1 | 2 |"],
        ),
        (
            "<Tabs values={[{label: 'Linux', value: 'l'}]}>\n  <TabItem value=\"l\">Apt.</TabItem>\n"
            '  <TabItem value="m" label="Mac">\n    ```sh\n    brew\n      --now\n    ```\n  </TabItem>\n</Tabs>',
            ["Linux\nApt.", "Mac", "```sh\nbrew\n  --now\n```"],
        ),
    ],
)
def test_mdx_keeps_text_and_drops_code(source, blocks):
    assert of_markdown(source, "a.mdx") == blocks


def test_an_imported_partial_is_read_under_the_page_that_shows_it():
    book = read(
        {
            "lab.mdx": "import Body from './_body.mdx';\nimport Unused from './_no.md';\n\n# Lab\n\n<Body volts={24}/>",
            "_body.mdx": "import Inner from './parts/_inner.md'\n\nUse a {props.volts} V supply.\n\n<Inner />",
            "parts/_inner.md": "## Wiring\n\nRed is live.",
            "_no.md": "Never shown.",
        }
    )
    assert paths(book) == ["lab.mdx"]
    assert [block.text for block in book.pages[0].blocks] == ["Lab", "Use a 24 V supply.", "Wiring", "Red is live."]
    assert "partial" in reasons(book)["_body.mdx"]


def test_a_missing_partial_is_named_and_a_circular_one_fails_its_page():
    missing = read({"a.mdx": "import B from '../../etc/_b.md'\n\nText.\n\n<B/>"})
    assert "a.mdx includes ../../etc/_b.md" in missing.warnings[0]
    circular = read({"a.mdx": "import B from './_b.mdx'\n\n<B/>", "_b.mdx": "import B from './_b.mdx'\n\n<B/>"})
    assert "circle" in failures(circular)["a.mdx"]


def test_an_included_page_may_include_another():
    others = {"_b.md": '---\ntitle: B\n---\nOil it.\n\n--8<-- "_c.md"', "_c.md": "Then turn it."}
    assert of_markdown('--8<-- "_b.md"', others=others) == ["Oil it.", "Then turn it."]


def test_included_code_is_read():
    others = {"a.py": "zero\n# --8<-- [start:f]\ndef f():\n    pass\n# --8<-- [end:f]\n"}
    assert of_markdown('```py\n--8<-- "a.py:f"\n```', others=others) == ["```py\ndef f():\n    pass\n```"]
    raw = "import Source from '!!raw-loader!./a.py';\n\n<CodeBlock>{Source}</CodeBlock>"
    assert "def f():\n    pass" in of_markdown(raw, "a.mdx", others)[0]


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("---\ntitle: 'Arms: a study'\n---\nText.\n\n# Later", "Arms: a study"),
        ("---\ntitle: Arms: not valid YAML\n---\nText.", "Arms: not valid YAML"),
        ("+++\ntitle = 'Arms'\n+++\nText.", "Arms"),
        ("---\ntitle: In the tab\n---\n# On the page\n\nText.", "On the page"),
        ("Arms\n====\n\nText.", "Arms"),
        ("## One\n\nText.\n\n## Two", "Robot arms"),
        ("```sh\n# a comment\n```", "Robot arms"),
    ],
)
def test_titles(source, title):
    assert read({"03-robot-arms.md": source}).pages[0].title == title


def test_prose_between_rules_is_not_front_matter():
    assert [block.text for block in read({"a.md": "---\nSome words\n\n---\nMore."}).pages[0].blocks[1:]] == [
        "Some words",
        "More.",
    ]


HEADINGS = "# T\n\nText.\n\n## 3.1 Café & `ros2_run`?\n\n## Again\n\n## Again\n\n## Own {#my-id}\n"


@pytest.mark.parametrize(
    ("config", "anchors"),
    [
        ("docusaurus.config.js", [None, "31-café--ros2_run", "again", "again-1", "my-id"]),
        ("mkdocs.yml", ["t", "31-cafe-ros2_run", "again", "again_1", "my-id"]),
        ("docs/.vitepress/config.mts", ["t", "_3-1-cafe-ros2-run", "again", "again-1", "my-id"]),
        ("_quarto.yml", ["t", "café-ros2_run", "again", "again-1", "my-id"]),
    ],
)
def test_anchors_are_those_of_the_generator(config, anchors):
    [page] = read({config: "", "docs/a.md": HEADINGS}).pages
    assert [block.anchor for block in page.blocks if block.level] == anchors
    assert page.blocks[-1].text == "Own"


def test_pandoc_and_myst_raise_and_lower_text():
    assert of_markdown("H~2~O, 10^-3^ and $x^2^$, or ~5 to ~6.", "a.qmd") == ["H₂O, 10⁻³ and $x^2^$, or ~5 to ~6."]
    assert of_markdown("H{sub}`2`O and 10{sup}`3`.") == ["H₂O and 10³."]


@pytest.mark.parametrize("between", ["\n", " ", "<br>"])
def test_a_picture_does_not_open_the_sentence_after_it(between):
    assert of_markdown(f"![Two meshed gears](a.png){between}They turn.") == ["Two meshed gears", "They turn."]


def test_a_picture_within_a_sentence_stays_in_it():
    assert of_markdown("Press ![the red button](a.png) twice.") == ["Press the red button twice."]


def test_a_no_break_space_may_follow_the_marks_of_a_heading():
    assert of_markdown("##\xa0Gears\n\nThey turn.") == ["Gears", "They turn."]
