"""Fits every weight of the keyless answer, and scores each set with the weights that were fitted without it.

`python -m tools.fit FOLDER` needs the question sets that docs/quality.md lists, and rewrites retrieval/weights.json.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from askbook.adapters.providers.local import EMBED_MODEL
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.weights import FILE, Weights
from tools.fit.examples import Searched, searched
from tools.fit.fitting import ALL_SETS, Tables, fit
from tools.fit.measuring import MEASURES, Tally, answer, marks, pooled
from tools.fit.remembering import Outputs, RememberedEmbedder, RememberedReranker
from tools.fit.sets import Part, english_parts, multilingual_parts, open_book


def remembering(retriever: Retriever, outputs: Outputs) -> Retriever:
    return replace(
        retriever,
        embedder=RememberedEmbedder(retriever.embedder, outputs),
        reranker=retriever.reranker and RememberedReranker(retriever.reranker, outputs),
    )


def report(title: str, books: Sequence[tuple[Part, Retriever]], fits: Mapping[str, Tables]) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for part, retriever in books:
        without = replace(retriever, trial_weights=Weights(fits[part.fold]))
        for case in part.cases:
            tallies[part.name].add(marks(case, answer(case, without), without))
    print(title, *MEASURES, sep=" | ")
    print(*(tally.row(name) for name, tally in tallies.items()), pooled(tallies.values()).row("all"), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds books/, courses/, questions/ and languages/")
    parser.add_argument("--multilingual", action="store_true", help="fit the multilingual models' weights")
    parser.add_argument("--work", type=Path, default=Path("build/fit"), help="for editions and the models' outputs")
    arguments = parser.parse_args()
    if not (arguments.folder / "questions").is_dir():
        sys.exit(f"{arguments.folder} has no questions/. docs/quality.md says where the sets come from.")
    arguments.work.mkdir(parents=True, exist_ok=True)
    outputs = Outputs(arguments.work / "outputs.sqlite")
    parts = (multilingual_parts if arguments.multilingual else english_parts)(arguments.folder)
    books: list[tuple[Part, Retriever]] = [(p, remembering(open_book(p, arguments.work), outputs)) for p in parts]

    sets: dict[str, list[Searched]] = defaultdict(list)
    for part, retriever in books:
        sets[part.fold] += filter(None, (searched(case, retriever) for case in part.cases))
    stored = json.loads(FILE.read_text(encoding="utf-8"))
    fits = fit(sets, prior=stored[EMBED_MODEL] if arguments.multilingual else {})
    stored[books[0][1].embedder.name] = fits[ALL_SETS]
    FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")

    report("left out", books, fits)


if __name__ == "__main__":
    main()
