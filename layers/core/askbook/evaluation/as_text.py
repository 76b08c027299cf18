"""An evaluation for the terminal: the misses first, so that the scores stay in view."""

from collections.abc import Iterator

from askbook.evaluation.results import ClaimEvaluation, Evaluation, Miss, Share, Sweep, Trial
from askbook.text.reporting import columns, counted, one_line, show_dollars, show_seconds, show_share

_WIDTH = 100
_PASSAGES_SHOWN = 3

# Under each title, rows of a name, a value and a detail.
Tables = dict[str, list[tuple[str, str, str]]]


def as_text(evaluation: Evaluation) -> str:
    lines = [line for reply in evaluation.replies for line in _reply(reply)]
    lines += [line for miss in evaluation.misses for line in _miss(miss)]
    missed = len(evaluation.misses)
    lines.append(f"{counted(evaluation.questions, 'question')}, {missed} with a fault, on edition {evaluation.edition}")
    lines.append(f"Models: {', '.join(evaluation.models)}")
    lines += _tables(_scores(evaluation))
    if evaluation.sweep:
        lines += _sweep(evaluation.sweep)
    if evaluation.verifier:
        lines += ["", claims_as_text(evaluation.verifier)]
    for step, reason in evaluation.degraded.items():
        lines += ["", f"Warning: the {step} failed for some questions, which changes the scores. {reason}"]
    return "\n".join(lines)


def claims_as_text(evaluation: ClaimEvaluation) -> str:
    lines = []
    for verdict in evaluation.verdicts:
        if verdict.expected not in (None, verdict.support == "supported"):
            label = "supported" if verdict.expected else "not supported"
            lines += [f"{one_line(verdict.id, 60)}: {verdict.support}, but labelled {label}"]
            lines += [f"  {one_line(verdict.claim, _WIDTH)}", ""]
    lines.append(f"{counted(len(evaluation.verdicts), 'claim')}, checked by {evaluation.verifier}")
    tables = {"Verdicts": [(support.capitalize(), *_share(share)) for support, share in evaluation.shares.items()]}
    sources = evaluation.by_source if len(evaluation.by_source) > 1 else {}
    for title, scores in {"Against the labels": evaluation, **sources}.items():
        tables[one_line(title, _WIDTH)] = [
            ("Balanced accuracy", show_share(scores.balanced_accuracy), ""),
            ("Supported claims passed", *_share(scores.passed)),
            ("Unsupported claims caught", *_share(scores.caught)),
        ]
    return "\n".join([*lines, *_tables(tables)])


def _tables(tables: Tables) -> Iterator[str]:
    for title, rows in tables.items():
        yield from ("", title, *(f"  {name:<34}{value:>9}  {detail}".rstrip() for name, value, detail in rows))


def _scores(evaluation: Evaluation) -> Tables:
    retrieval, answers, offered = evaluation.retrieval, evaluation.answers, evaluation.answers.model_citation_validity
    claims = [(name.replace("recited", "re-cited").capitalize(), *_share(part)) for name, part in evaluation.claims]
    return {
        "Retrieval": [
            ("Found", *_share(retrieval.found)),
            (f"Precision at {retrieval.k}", show_share(retrieval.precision), ""),
            (f"Recall at {retrieval.k}", show_share(retrieval.recall), ""),
            ("MRR", _decimal(retrieval.mrr), ""),
        ],
        "Answers": [
            ("Accuracy", *_share(answers.accuracy)),
            ("ROUGE-L", _decimal(answers.rouge_l), "no references" if answers.rouge_l is None else ""),
            ("Citation validity", *_share(answers.citation_validity)),
            *([("Valid as the model offered them", *_share(offered))] if offered.of else []),
        ],
        **({"The model's claims": claims} if evaluation.claims.supported.of else {}),
        "Refusal errors": [
            ("Refused, though in the book", *_share(evaluation.refusals.wrongly_refused)),
            ("Answered, though out of scope", *_share(evaluation.refusals.wrongly_answered)),
        ],
        "Without a fault, by kind": [(one_line(kind, 32), *_share(part)) for kind, part in evaluation.by_kind.items()],
        "Latency and cost": [
            ("Median", show_seconds(evaluation.latency.median_seconds), ""),
            ("p95", show_seconds(evaluation.latency.p95_seconds), ""),
            ("Cost of 1,000 answers", show_dollars(1000 * evaluation.cost.per_answer), ""),
            ("Cost of this run", show_dollars(evaluation.cost.total), ""),
        ],
    }


def _share(share: Share) -> tuple[str, str]:
    return show_share(share.rate), f"{share.count} of {share.of}"


def _decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _reply(reply: Miss) -> Iterator[str]:
    yield f"{one_line(reply.id, 60)}: {one_line(reply.question, 4 * _WIDTH)}"
    yield from (f"  {line}".rstrip() for line in reply.answer.splitlines())
    yield from (f"    {one_line(source, 2 * _WIDTH)}" for source in reply.sources)
    yield ""


def _miss(miss: Miss) -> Iterator[str]:
    yield f"{one_line(miss.id, 60)}: {one_line(miss.question, _WIDTH)}"
    yield f"  Fault      {', '.join(miss.faults)} (relevance {miss.relevance:.3f})"
    if miss.expected_words:
        yield "  Expected   " + one_line("; ".join(miss.expected_words), _WIDTH)
    if miss.expected_pages:
        yield "  On         " + one_line(", ".join(miss.expected_pages), _WIDTH)
    if not miss.refused:
        yield "  Answer     " + one_line(miss.answer, _WIDTH)
    for rank, passage in enumerate(miss.retrieved[:_PASSAGES_SHOWN], 1):
        yield f"  {'Retrieved' if rank == 1 else '':<11}{rank}. {one_line(passage.label, _WIDTH)} ({passage.path})"
    yield ""


def _sweep(sweep: Sweep) -> Iterator[str]:
    headings = ("Threshold", "Wrongly refused", "Wrongly answered", "Precision", "Recall", "F1", "")
    yield from ("", "Refusal thresholds", *columns([headings, *(_trial(trial, sweep) for trial in sweep.trials)]), "")
    if sweep.best == sweep.current:
        yield f"The current threshold has the best F1, {sweep.best.f1:.3f}: {sweep.setting}"
    else:
        yield f"For the best F1, {sweep.best.f1:.3f} against {sweep.current.f1:.3f} now, set {sweep.setting}"


def _trial(trial: Trial, sweep: Sweep) -> tuple[str, ...]:
    marks = [name for name, marked in (("current", sweep.current), ("best", sweep.best)) if trial == marked]
    errors = (str(trial.wrongly_refused), str(trial.wrongly_answered))
    scores = (show_share(trial.precision), show_share(trial.recall), _decimal(trial.f1))
    return (str(trial.threshold), *errors, *scores, ", ".join(marks).ljust(len("current, best")))
