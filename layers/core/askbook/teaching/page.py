"""The page itself. It holds nothing of any book, so it is served with no sign-in."""

from functools import cache

from askbook.insights.as_html import resource, script_source


@cache
def page() -> tuple[str, str]:
    """Its HTML, and its Content-Security-Policy."""
    html, style, script = (resource(f"teaching/page.{kind}") for kind in ("html", "css", "js"))
    # The report is shown in a frame, which inherits this policy.
    scripts = f"{script_source(script)} {script_source(resource('insights/report.js'))}"
    # Files are uploaded to S3, which is another origin.
    policy = f"default-src 'none'; script-src {scripts}; style-src 'unsafe-inline'; frame-src 'self'; connect-src *"
    return html.replace("/* page.css */", style).replace("/* page.js */", script), policy
