"""The two editions of the book that the recorded installations hold. A change here needs a new recording."""

FUSE_QUESTION = "What is the wrist fuse rated?"
GAP_QUESTION = "Who won the football cup in 1966?"
COMMENT = "The rating was hard to find."
BASE_URL = "https://book.example/"


def edition(fuse):
    return {
        "01-wrist.md": f"# Wrist\n\nThe wrist fuse is rated {fuse}.\n\n"
        "## Cables\n\nThe wrist cable is two metres long.\n",
        "02-elbow.md": "# Elbow\n\nThe elbow turns through 140 degrees. A harmonic drive holds it still.\n",
        "03-base.md": "# Base\n\nFour bolts fix the base to the bench. Tighten each bolt with a torque wrench.\n",
    }


FIRST, SECOND = edition("3 A"), edition("5 A")

# A second book, for the releases that have askbook.toml. Its date has no zone, which then meant UTC.
DUE = "Homework 1 is due on 3 March."
COURSE = {
    "gears.md": "# Gears\n\nBacklash is the gap between the teeth of two meshing gears.\n",
    "hw1.md": f"# Homework 1\n\n{DUE}\n\nProblem 1: Find the backlash of the gears.\n\nAns: It is one zebra.\n",
    "later.md": "# Chapter 9: Cams\n\nA cam lifts its zebra once in each turn.\n",
    "staff.md": "# Staff\n\nThe gears are kept by the zebra.\n",
    "askbook.toml": 'exclude = ["staff.md"]\nhints_only = ["hw1.md"]\n'
    '[[release]]\npages = ["later.md"]\nfrom = 2999-02-01\n',
}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
