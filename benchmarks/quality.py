"""Keyless answers to labelled questions, with the shipped weights: `python -m benchmarks.quality`.

It scores the example book, or the one given. With `--sets` it scores the public sets, which the weights were fitted
to; `python -m tools.fit` gives their figures when each is left out of the fit.
"""

import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.serving_rig import book_parser, own_home, verdict
from tools.fit.measuring import MEASURES, Tally, answer, marks, pooled
from tools.fit.sets import english_parts, open_book, part

_TARGETS = {"found": 92, "right": 72, "not refused": 93, "refused other-document": 85}
_SECONDS = 0.5


def main() -> int:
    parser = book_parser(__doc__)
    parser.add_argument("--sets", type=Path, help="the folder of the public sets, as docs/quality.md lays it out")
    arguments = parser.parse_args()
    parts = english_parts(arguments.sets) if arguments.sets else [part("book", arguments.book, arguments.questions)]
    tallies: dict[str, Tally] = defaultdict(Tally)
    seconds = []
    with own_home() as work:
        for source in parts:
            retriever = open_book(source, work)
            for case in source.cases:
                began = time.perf_counter()
                draft = answer(case, retriever)
                seconds.append(time.perf_counter() - began)
                tallies[source.name].add(marks(case, draft, retriever))
    print("set", *MEASURES, sep=" | ")
    print(*(tally.row(name) for name, tally in tallies.items()), sep="\n")
    total, median = pooled(tallies.values()), statistics.median(seconds)
    return verdict(
        *(
            (f"{measure}: {total.percent(measure):.1f}%", f"at least {least}", total.percent(measure) >= least)
            for measure, least in _TARGETS.items()
            if total.asked[measure]
        ),
        (f"Median answer {median:.2f} s", f"at most {_SECONDS}", median <= _SECONDS),
    )


if __name__ == "__main__":
    sys.exit(main())
