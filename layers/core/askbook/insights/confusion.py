"""Finds the sections that a logged question asks to have explained."""

from collections import OrderedDict

from askbook.languages.analyzer import Analyzer
from askbook.serving.question_log import LogEntry, SectionLink

# A question made only of these words, or of none that search would use, has no subject of its own.
_NO_SUBJECT = (
    "still understand understood confused confusing lost stuck huh unclear clear make sense follow mean explain "
    "again simply simpler easier differently another way really please sorry help part section page bit"
)
# A follow-up comes within minutes, so only the latest questions need be remembered.
_MOST_REMEMBERED = 5000


class Confusion:
    """Entries are given oldest first. The log has no sessions, so a follow-up finds its answer by `earlier`."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._terms = analyzer.terms
        self._no_subject = set(analyzer.terms(_NO_SUBJECT))
        self._discussed: OrderedDict[str, tuple[SectionLink, ...]] = OrderedDict()

    def has_no_subject(self, entry: LogEntry) -> bool:
        return not entry.small_talk and self._no_subject.issuperset(self._terms(entry.question))

    def asked_to_explain(self, entry: LogEntry) -> tuple[SectionLink, ...]:
        """Even if the request was refused, since the reader was no less confused."""
        before = self._discussed.get(entry.earlier or "", ())
        cited = entry.cited if entry.is_answered else ()
        if entry.task not in ("answer", "hint") or entry.small_talk:
            sections: tuple[SectionLink, ...] = ()
        elif entry.about:
            sections = cited or _first(entry.nearest, entry.reading)
        elif self.has_no_subject(entry):
            sections = before or _first(entry.reading) or cited
        else:
            # In any wording or language: the answer went over the same sections, with none of the question's words.
            again = tuple(section for section in cited if section in before)
            sections = again if again and set(self._terms(entry.question)).isdisjoint(self._terms(entry.answer)) else ()
        self._discussed[entry.question] = sections or cited
        self._discussed.move_to_end(entry.question)
        if len(self._discussed) > _MOST_REMEMBERED:
            self._discussed.popitem(last=False)
        return sections


def _first(*sections: SectionLink | None) -> tuple[SectionLink, ...]:
    return tuple(filter(None, sections))[:1]
