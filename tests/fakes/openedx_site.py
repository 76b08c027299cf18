"""The pages around Open edX's LTI library, which makes and checks every message. `openedx.py` runs this.

/course?role=&message=&storage= frames the tool. Open edX has no platform storage, so that part is written here.
"""

import json
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

TOOL = sys.argv[1]
KEY = rsa.generate_private_key(65537, 2048).private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
)
STORAGE = """<script>
const kept = {};
addEventListener("message", ({ data: { subject, message_id, key, value }, source, origin }) => {
  if (subject === "lti.put_data") kept[origin + key] = value;
  source.postMessage({ subject: `${subject}.response`, message_id, key, value: kept[origin + key] }, origin);
});
</script>"""


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        fields = dict(parse_qsl(query + self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        pages = {"/course": course, "/auth": authenticate, "/keys": keys, "/storage": lambda _: STORAGE, "/back": back}
        body = pages.get(path, lambda _: "")(fields).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def consumer():
    launch = f"{TOOL}/lti/launch"
    made = LtiAdvantageConsumer(
        ADDRESS, f"{TOOL}/lti/login", launch, "client-1", "1", KEY, "key-1", [launch], None, f"{TOOL}/lti/keys"
    )
    made.enable_deep_linking(launch, f"{ADDRESS}/back")
    return made


def course(fields):
    role, message = fields["role"], fields.get("message", "LtiResourceLinkRequest")
    login = consumer().prepare_preflight_url(Lti1p3LaunchData(role, role, "tool", "link-1", message_type=message))
    if "storage" in fields:
        login += "&lti_storage_target=storage"
    # The tool's frame is filled once the storage frame listens.
    return f"""<!doctype html><h1>Robots 101</h1><iframe name="storage" src="/storage" hidden></iframe>
    <iframe id="tool" style="width: 98%; height: 85vh"></iframe>
    <script>onload = () => (tool.src = {json.dumps(login)})</script>"""


def authenticate(fields):
    platform = consumer()
    platform.set_user_data(fields["login_hint"], fields["login_hint"])
    platform.set_resource_link_claim("link-1")
    platform.set_context_claim("robots-101", context_title="Robots 101")
    launch = platform.generate_launch_request(fields)
    inputs = "".join(f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in launch.items())
    form = f'<form method="post" action="{escape(fields["redirect_uri"])}">{inputs}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"


def keys(fields):
    return json.dumps(consumer().get_public_keyset())


def back(fields):
    items = consumer().check_and_decode_deep_linking_token(fields["JWT"])
    return "".join(f'<a href="{escape(item["url"])}">{escape(item["title"])}</a>' for item in items)


if __name__ == "__main__":
    settings.configure(PLATFORM_NAME="Campus", SECRET_KEY="for tests", OPENEDX_TELEMETRY=[])
    from lti_consumer.data import Lti1p3LaunchData
    from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer

    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    # To a browser, localhost and the tool's 127.0.0.1 are different sites. Two ports of one host would not be.
    ADDRESS = f"http://localhost:{server.server_port}"
    print(server.server_port, flush=True)
    server.serve_forever()
