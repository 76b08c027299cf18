"""The stack's parameters: those it has, changed by those given, and completed by asking."""

import shlex
from collections.abc import Mapping

import click

from askbook.errors import SettingsError
from askbook.settings.serving import origin_of
from tools.aws.template import Template, declared_parameters
from tools.deploy import account
from tools.deploy.terminal import ask

# Where Docusaurus, MkDocs and most others show a site that is not online yet.
_LOCAL_ORIGINS = "http://localhost:3000,http://localhost:8000"


def choose_parameters(current: dict[str, str], given: str, base_url: str | None) -> dict[str, str]:
    changed = _parsed(given) | ({"BaseUrl": base_url} if base_url else {})
    if not current and changed.keys().isdisjoint({"BaseUrl", "SiteUrl", "AllowedOrigins"}):
        question = "The address of the book's site, such as https://me.github.io/robots/ (Enter if it has none yet)"
        changed["BaseUrl"] = ask(question, "BASE_URL", default="")
    chosen = {name: value for name, value in current.items() if name in declared_parameters()} | changed
    try:
        Template("check", **{"AllowedOrigins": "*"} | chosen)
        if "AllowedOrigins" not in changed:
            site = changed.get("BaseUrl") or changed.get("SiteUrl")
            chosen["AllowedOrigins"] = _with_site(current.get("AllowedOrigins"), site)
    except ValueError as error:
        raise SettingsError(str(error)) from None
    if changed.get("GitHubSubject") and not current.get("GitHubSubject") and "GitHubProviderExists" not in changed:
        chosen = with_github_provider(chosen)
    click.echo(f"Sites that may show the widget: {chosen['AllowedOrigins']}")
    return chosen


def with_github_provider(parameters: Mapping[str, str]) -> dict[str, str]:
    """An account can have only one provider for GitHub, and even a deploy that fails leaves its own behind."""
    if not parameters.get("GitHubSubject") or parameters.get("GitHubProviderExists") == "true":
        return dict(parameters)
    return {**parameters, "GitHubProviderExists": str(account.has_github_provider()).lower()}


def largest_memory_within(cap: int) -> str:
    sizes = declared_parameters()["MemorySize"]["AllowedValues"]
    return str(max((size for size in sizes if int(size) <= cap), key=int, default=sizes[0]))


def _parsed(given: str) -> dict[str, str]:
    try:
        return dict(pair.split("=", 1) for pair in shlex.split(given))
    except ValueError:
        raise SettingsError(
            """PARAMETERS must be like 'DailyAnswers=900 CrawlSchedule="cron(0 5 * * ? *)"'."""
        ) from None


def _with_site(origins: str | None, site: str | None) -> str:
    if not site or origins == "*":
        return origins or _LOCAL_ORIGINS
    return ",".join(dict.fromkeys([*(origins.split(",") if origins else ()), origin_of(site)]))
