"""Builds LMS exports in the form that Canvas gives them."""

import io
import zipfile
from html import escape

CANVAS = 'xmlns="http://canvas.instructure.com/xsd/cccv1p0"'
CANVAS_DATA = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def tags(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())


class Export:
    """Each method adds a resource whose identifier is `name`."""

    def __init__(self):
        self.files, self.resources, self.modules, self.rules, self.organization = {}, [], [], [], ""

    def resource(self, name, kind, files, inside=""):
        self.files |= files
        listed = "".join(f'<file href="{escape(path)}"/>' for path in files)
        self.resources.append(f'<resource identifier="{name}" type="{kind}">{inside}{listed}</resource>')

    def page(self, name, body, **meta):
        head = "".join(f'<meta name="{k}" content="{v}"/>' for k, v in ({"workflow_state": "active"} | meta).items())
        text = f"<html><head><title>{name.title()}</title>{head}</head><body><p>{body}</p></body></html>"
        self.resource(name, "webcontent", {f"wiki_content/{name}.html": text})

    def file(self, name, text, folder="", **rules):
        self.resource(name, "webcontent", {f"web_resources/{folder}{name}.txt": text})
        self.rules.append(f'<file identifier="{name}">{tags(**rules)}</file>')

    def assignment(self, name, body, **facts):
        facts = {"title": name.title(), "workflow_state": "published"} | facts
        settings = f"<assignment {CANVAS}>{tags(**facts)}</assignment>"
        files = {f"{name}/a.html": f"<html><body>{body}</body></html>", f"{name}/assignment_settings.xml": settings}
        self.resource(name, CANVAS_DATA, files)

    def topic(self, name, body, **facts):
        topic = f"<topic>{tags(title=name.title(), text=escape(body))}</topic>"
        self.resource(name, "imsdt_xmlv1p1", {f"{name}.xml": topic}, f'<dependency identifierref="{name}-meta"/>')
        self.resource(f"{name}-meta", CANVAS_DATA, {f"{name}-meta.xml": f"<topicMeta>{tags(**facts)}</topicMeta>"})

    def quiz(self, name, description, question, **facts):
        questions = f"<questestinterop><mattext>{escape(question)}</mattext></questestinterop>"
        meta = f"<quiz>{tags(title=name.title(), description=escape(description), **facts)}</quiz>"
        needs = f'<dependency identifierref="{name}-meta"/>'
        self.resource(name, "imsqti_xmlv1p2/imscc_xmlv1p1/assessment", {f"{name}/assessment_qti.xml": questions}, needs)
        files = {f"{name}/assessment_meta.xml": meta, f"non_cc_assessments/{name}.xml.qti": questions}
        self.resource(f"{name}-meta", CANVAS_DATA, files)

    def module(self, title, names, item_state="active", **facts):
        items = "".join(f"<item>{tags(identifierref=n, title=n, workflow_state=item_state)}</item>" for n in names)
        self.modules.append(f'<module identifier="{title}">{tags(title=title, items=items, **facts)}</module>')

    def contents(self):
        parts = tags(organizations=self.organization, resources="".join(self.resources))
        return {
            "imsmanifest.xml": f'<manifest xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">{parts}</manifest>',
            "course_settings/module_meta.xml": f"<modules {CANVAS}>{''.join(self.modules)}</modules>",
            "course_settings/files_meta.xml": f"<fileMeta {CANVAS}>{''.join(self.rules)}</fileMeta>",
        } | self.files

    def zipped(self):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for path, text in self.contents().items():
                archive.writestr(path, text)
        return data.getvalue()

    def save(self, path):
        path.write_bytes(self.zipped())
        return str(path)
