"""A DynamoDB for timing one reader. moto's own work takes longer than the service does, and it keeps no connection."""

from tests.fakes.aws import FailingAws
from tests.fakes.loopback import Response


class QuickTable(FailingAws):
    """Gets and puts items. Every condition holds, so every counter has room."""

    def __init__(self, **options):
        super().__init__(**options)
        self._items = {}

    @property
    def env(self):
        return {**super().env, "ASKBOOK_TABLE": "askbook"}

    def respond(self, request):
        item = request.body.get("Item") or request.body["Key"]
        key = (item["pk"]["S"], item["sk"]["S"])
        action = request.headers["X-Amz-Target"].partition(".")[2]
        if action == "PutItem":
            self._items[key] = item
        return Response(200, {"Item": self._items[key]} if action == "GetItem" and key in self._items else {})
