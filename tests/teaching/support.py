"""An instructor and a student of one book, over HTTP."""

import time

from askbook.serving.tokens import mint, signing_key

POWER = "# Power\n\nThe wrist fuse has a rating of 3 A. It blows when the gripper stalls.\n"
CONTROL = "# Control\n\nA PID loop is a controller that steers a motor by its present, past and predicted error.\n"
MODELS = "# Models\n\nURDF is an XML format that lists the links and joints of a robot.\n"
BOOK = {"power.md": POWER, "control.md": CONTROL, "models.md": MODELS}
FUSE, PID = "What is the rating of the wrist fuse?", "What is a PID loop?"
CALCULATOR = "Which calculator may I bring to the midterm?"
NOTE = {
    "title": "Calculators at the midterm",
    "text": "You may bring any calculator to the midterm if it has no radio.",
}


class Course:
    def __init__(self, api, ports, book="robots"):
        self.api, self.ports, self.book = api, ports, book
        self.token = mint(signing_key(ports.state), "instructor", 600, [book], [book])
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def get(self, path, **query):
        return self.api.get(f"/teach/{path}", params={"book": self.book, **query}, headers=self.headers)

    def post(self, path, **body):
        return self.api.post(f"/teach/{path}", params={"book": self.book}, json=body, headers=self.headers)

    def act(self, path, **body):
        """The book's overview once the publish has ended."""
        reply = self.post(path, **body)
        assert reply.status_code == 200, reply.text
        return self.settled()

    def settled(self):
        for _ in range(3000):
            overview = self.get("book").json()
            if not overview["run"] or overview["run"]["status"] != "running":
                return overview
            time.sleep(0.05)
        raise AssertionError("the publish never ended")

    def stage(self, files):
        files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        places = self.post("uploads", files={path: len(data) for path, data in files.items()}).json()
        for path, place in places.items():
            assert self.api.put(place["url"], content=files[path], headers=self.headers).status_code == 200
        return {path: place["id"] for path, place in places.items()}

    def upload(self, files):
        return self.act("change", add=self.stage(files))

    def choose(self, path, state, opens_at=None):
        return self.act("change", choices={path: {"state": state, "opens_at": opens_at}})

    def ask(self, question):
        return self.api.ask(question, book=self.book)

    def pages(self, headers=None):
        """The paths that a student is shown."""
        outline = self.api.get("/outline", params={"book": self.book}, headers=headers).json()
        return {page["path"] for page in outline["pages"]}

    def hand_off(self, question, **fields):
        answer_id = self.ask(question)["answer_id"]
        assert self.api.post("/handoff", json={"answer_id": answer_id, **fields}).status_code == 204
        return answer_id

    def replies_to(self, answer_id):
        return self.api.get("/handoff", params={"book": self.book, "answer_ids": answer_id}).json()["notes"]
