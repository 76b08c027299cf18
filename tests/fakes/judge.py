"""Instant verifiers that go by shared words: one in process, and a judge's reply for the fake language models."""

import json
import re

from askbook.models.verdicts import Verdict


def is_for_judge(said):
    return said.startswith('{"spans":')


def judge_reply(said):
    asked = json.loads(said)
    spans = [{number: asked["spans"][str(number)] for number in claim["spans"]} for claim in asked["claims"]]
    verdicts = [_verdict(claim["text"], offered) for claim, offered in zip(asked["claims"], spans, strict=True)]
    return {"verdicts": [{"spans": list(verdict.spans), "finding": verdict.finding} for verdict in verdicts]}


class OverlapVerifier:
    """`batches` records the claims of each call. With `error`, each call raises it."""

    name = "overlap"

    def __init__(self, error=None):
        self.error = error
        self.batches = []

    def check(self, checks, timeout):
        self.batches.append([check.claim for check in checks])
        if self.error:
            raise self.error
        return [_verdict(check.claim, {s.number: s.text for s in check.cited + check.others}) for check in checks]


def _verdict(claim, spans):
    """By the span that holds most of the claim's words: supported from 60% of them, and doubtful from 40%."""
    words = _words(claim)
    best = max(spans, key=lambda number: len(words & _words(spans[number])), default=None)
    share = len(words & _words(spans.get(best, ""))) / max(len(words), 1)
    return Verdict("supported" if share >= 0.6 else "doubtful", (best,)) if share >= 0.4 else Verdict("unsupported")


def _words(text):
    return set(re.findall(r"\w+", text.lower()))
