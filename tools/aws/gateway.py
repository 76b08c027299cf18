"""What API Gateway sends the query function."""

import json

from tools.aws.template import Tree

ORIGIN = "https://book.example"


def http_event(method: str, path: str, body: Tree | None = None) -> Tree:
    route = f"{method} /{{proxy+}}"
    return {
        "version": "2.0",
        "routeKey": route,
        "rawPath": path,
        "rawQueryString": "",
        "headers": {"origin": ORIGIN} | ({"content-type": "application/json"} if body else {}),
        "requestContext": {
            "requestId": "sample",
            "routeKey": route,
            "stage": "$default",
            "http": {"method": method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.1"},
        },
        "pathParameters": {"proxy": path[1:]},
        "isBase64Encoded": False,
    } | ({"body": json.dumps(body)} if body else {})
