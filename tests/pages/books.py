"""Sources that the tests of the pages share."""

import io

from PIL import Image

from tests.reading.books import zipped

ARMS = """# Arms &lt;i id="probe"&gt;

An arm lifts, and an *arm* has **six [joints](legs.md#knee)**, as [a maker](https://example.org/?a=1&b=2) says.[^1]
[Run](javascript:alert(1)) <span onclick="alert(2)">it</span>, see [the exam](exam.md) or `<joint>` with $a < b$.

<script>alert(3)</script>

![A red arm](arm.png)

> Arms are *strong*.

:::tip Mind the gap
Keep clear.
:::

### Reach

1. Plan
   - Map the **room**
2. Move

| Part | Amps |
|---|---|
| *Wrist* | 3 |

```mermaid
graph LR
  Sense --> Plan
```

$$
x < y
$$

[^1]: In its manual.
"""


def png():
    Image.new("RGB", (300, 200), "red").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


COURSE = {
    "arms.md": ARMS,
    "arm.png": png(),
    "exam.md": "# Secret exam\n\nThe exam is on cams.",
    "homework.md": "# Homework\n\nIt is due on Friday.\n\nProblem 1: Find the rope speed.\n\nSolution: 42 m/s.",
    "legs.md": "# Legs\n\nLegs walk.\n\n## Knee\n\nThe knee fuse is rated 7 A. It is blue.",
    "askbook.toml": 'hints_only = ["homework.md"]\n[[release]]\npages = ["exam.md"]\nfrom = 2999-01-01T00:00:00Z',
}


def epub(**chapters):
    items = "".join(f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in chapters)
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    parts = {f"{name}.xhtml": text for name, text in chapters.items()}
    return zipped({"content.opf": f"<package>{items}{spine}</package>", **parts})
