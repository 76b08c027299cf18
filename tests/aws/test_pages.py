"""/read and /chat from the query function."""

import json

from tests.aws.books import pdf, zipped


def test_a_pdf_that_is_uploaded_can_be_read_as_it_is_printed(stack):
    sentence = "The ankle fuse is rated 6 A, and it sits behind the cover of the left foot."
    stack.upload("books/manual.zip", zipped({"left foot.pdf": pdf(sentence)}))
    assert stack.settle()["status"] == "SUCCEEDED"
    address = "/read/left%20foot.pdf?book=manual"
    assert f'href="{address}"' in stack.request("GET", "/chat?book=manual")["body"]
    assert sentence in stack.request("GET", address)["body"]
    sheet = json.loads(stack.request("GET", f"{address}&sheet=1")["body"])
    assert sheet["picture"].startswith("data:image/png")
    assert "".join(word[0] for word in sheet["words"]).strip() == sentence
