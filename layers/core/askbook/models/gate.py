"""What the quality gate found when it compared a new edition with the live one."""

from askbook.models.base import Frozen

# The names that a book's question file may have, at the top of its source. The first that exists is used.
QUESTION_FILES = tuple(f"askbook-questions.{suffix}" for suffix in ("yaml", "yml", "jsonl", "csv"))

# The most lost questions that a report names. It must fit in a Step Functions state and in an error message.
MOST_NAMED = 40


class Lost(Frozen):
    """A question whose answer search finds in the live edition, on the page at `path`, and not in the new one."""

    id: str
    question: str
    path: str


class GateReport(Frozen):
    """Of `questions` answerable ones, the new edition finds `found` and loses `losses`; `lost` names the first."""

    file: str
    questions: int
    found: int
    losses: int = 0
    lost: tuple[Lost, ...] = ()
    passed: bool = True
    note: str | None = None

    def summary(self) -> str:
        """The report as text for the author."""
        lines = [f"The new edition finds the answers to {self.found} of {self.questions} questions in {self.file}."]
        if self.note:
            lines.append(self.note)
        if self.losses:
            lines.append(f"It loses {self.losses} that the live edition finds:")
            lines += [f"  {lost.id}: {lost.question} (was in {lost.path})" for lost in self.lost]
        if self.losses > len(self.lost):
            lines.append(f"  and {self.losses - len(self.lost)} more")
        if not self.passed:
            lines.append(f"Restore the text, update {self.file}, or publish with --force.")
        return "\n".join(lines)
