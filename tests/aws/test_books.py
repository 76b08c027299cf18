"""Several books on a stack, through the template's rules and permissions."""

import json

from tests.aws.books import book, site, zipped
from tests.aws.support import write


def live(author):
    return {row["id"]: row for row in json.loads(author.command("books", "--json").stdout)["books"]}


def test_uploads_of_three_books_in_one_batch_all_go_live(stack, author):
    stack.upload("uploads/book.zip", zipped(book("1 A")))
    stack.upload("books/arms.zip", zipped(book("2 A") | {"askbook.toml": b'title = "Arms"'}))
    for path, data in book("3 A").items():
        stack.upload(f"books/legs/{path}", data)

    assert len(stack.deliver()) == 1
    stack.settle()

    assert [execution["status"] for execution in stack.executions()] == ["SUCCEEDED"] * 3
    assert (list(live(author)), live(author)["arms"]["title"]) == (["default", "arms", "legs"], "Arms")
    assert "2 A" in author.ask(book="arms")["answer"]


def test_a_book_published_from_a_site_is_crawled_and_checked_until_it_is_removed(stack, author, tmp_path):
    config = write(tmp_path, {"hands.toml": b'title = "Hands"'}) / "hands.toml"
    with site("4 A") as url:
        result = author.command("publish", url, "--book", "hands", "--config", config)
        assert result.exit_code == 0, result.output
        stack.settle()
        before = len(stack.executions())
        stack.fire("CrawlRule")
        stack.settle()
    last = json.loads(author.command("status", "--book", "hands", "--json").stdout)["last_publish"]
    assert (len(stack.executions()) - before, last["ticket"], last["status"]) == (1, 2, "unchanged")

    stack.qdrant.collections.clear()
    for name in set(live(author)) - {"hands"}:
        assert author.command("remove", "--book", name, "--yes").exit_code == 0
    stack.fire("CheckRule")
    assert stack.settle()["status"] == "SUCCEEDED"
    assert "4 A" in author.ask()["answer"]

    author.command("remove", "--book", "hands", "--yes")
    before = len(stack.executions())
    stack.fire("CrawlRule")
    stack.cloud.client("s3").delete_object(Bucket=stack.template.name("SourceBucket"), Key="books/legs/wrist.md")
    stack.settle()
    assert (len(stack.executions()), live(author)) == (before, {})
