"""The first step of reading: which files to read, without opening any page."""

import posixpath
import re
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import cached_property

from askbook.models.book import Rules, Skipped
from askbook.models.config import CONFIG_FILE
from askbook.reading.plan import PANDOC_TOOLS, Plan, SourceFile, Variant
from askbook.reading.projects.configuration import Config, Project
from askbook.reading.projects.docusaurus import category_of
from askbook.reading.projects.finding import CATEGORY, PLAIN_SITE, find_project
from askbook.reading.routes import checked_base_url, file_of_route, key_of, natural_key, shown_path
from askbook.reading.sources import kinds, selection
from askbook.reading.sources.course import CourseExport, course_in
from askbook.reading.sources.files import Files
from askbook.reading.sources.limits import check_page_count, size_error
from askbook.reading.sources.unread import NESTED_EXPORT, check_unread_sources, unread_reason
from askbook.settings.reading import ReadingSettings

_PAGE_FORMATS = ("html", "markdown", "notebook")


def survey(
    files: Files,
    settings: ReadingSettings,
    base_url: str | None = None,
    urls: Mapping[str, str] | None = None,
    former: Rules | None = None,
) -> Plan:
    """`urls` gives the address of each file that was downloaded. `former` holds the rules of the live edition."""
    selection.check_selectors(settings)
    base_url = checked_base_url(base_url)
    urls = urls or {}
    export = None if urls else course_in(files)
    course = export or CourseExport()
    if urls or export:
        project = Project(PLAIN_SITE, {"": ""}, course.menu)
    else:
        project = find_project(files, settings, base_url or "")
    paths = sorted((path for path in files.sizes if not kinds.is_tool_path(path)), key=natural_key)
    classifier = _Classifier(files, project, settings, urls)
    hidden = {skip.path: skip for skip in course.skipped if skip.held_back}
    verdicts = [hidden.get(path) or classifier.classify(path) for path in paths]
    entries = tuple(verdict for verdict in verdicts if isinstance(verdict, SourceFile))
    check_page_count(len(entries), settings)
    skipped = [skip for skip in (*files.skipped, *course.skipped) if urls or _is_worth_listing(skip, settings)]
    skipped += [
        skip.model_copy(update={"path": shown_path(skip.path, urls.get(skip.path))})
        for skip in verdicts
        if isinstance(skip, Skipped)
    ]
    # A course's LaTeX files are handouts, not the sources of its pages.
    unread = [path for path in classifier.unread if path not in course.items]
    categories = (Config(files, settings, "", path) for path in filter(CATEGORY.fullmatch, paths))
    return Plan(
        entries=entries,
        skipped=tuple(dict.fromkeys(skipped)),
        warnings=(*project.warnings, *course.warnings(settings), *check_unread_sources(files, unread, entries)),
        former=None if former == settings.rules else former,
        matched=selection.matched_patterns(
            [*paths, *classifier.aliases, *hidden, *_other_paths(files, urls)], settings
        ),
        base_url=base_url,
        questions=selection.question_file(paths),
        site=project.site,
        menu=project.menu,
        folders={posixpath.dirname(category.name): category_of(category) for category in categories},
        title=course.title,
        course=course.items,
    )


def _other_paths(files: Files, urls: Mapping[str, str]) -> list[str]:
    """What else a pattern may be for: a file that could not be listed, or a page that the crawler left out."""
    paths = [skip.path for skip in files.skipped]
    # A crawled page goes by its whole URL path, while patterns start at the book's top folder.
    below = [path[slash.end() :] for path in paths for slash in re.finditer("/", path)] if urls else []
    return [*paths, *below, *(file_of_route(path) for path in below)]


def _is_worth_listing(skip: Skipped, settings: ReadingSettings) -> bool:
    return not kinds.is_media(skip.path) and not selection.excluded(skip.path, settings)


def _is_asset(path: str) -> bool:
    """Whether nobody would expect the file in the book, so that it need not be listed as skipped."""
    is_ours = path == CONFIG_FILE or kinds.is_course_file(path) or path.startswith(kinds.PROJECT_ABOVE)
    return is_ours or kinds.is_media(path) or kinds.suffix_of(path) in (".css", ".scss", ".js", ".mjs")


class _Classifier:
    def __init__(self, files: Files, project: Project, settings: ReadingSettings, urls: Mapping[str, str]) -> None:
        self._files, self._project, self._settings, self._urls = files, project, settings, urls
        self._listed = {item.target for item in project.menu}
        self._globs = [target for target in self._listed if "*" in target]
        # The time to match grows steeply with the number of wildcards.
        self._unbuilt = tuple(pattern for pattern in project.unbuilt if pattern.count("*") < 8)
        marks = (path for path in files.sizes if posixpath.basename(path) in (kinds.MANIFEST, "moodle_backup.xml"))
        self._exports = [f"{posixpath.dirname(path)}/" for path in marks if not urls]
        self.unread: list[str] = []
        self.aliases: list[str] = []

    def classify(self, path: str) -> SourceFile | Skipped | None:
        """None for an asset, such as an image or a script."""
        kind = kinds.format_of(path) or ("html" if path in self._urls and not kinds.is_media(path) else None)
        if selection.is_question_file(path):
            return Skipped(path=path, reason="the book's test questions")
        if kind is None and _is_asset(path):
            return None
        if export := next((folder for folder in self._exports if path.startswith(folder)), None):
            return Skipped(path=export, reason=NESTED_EXPORT)
        top, source, alias = self._place(path)
        if top is not None and (folder := selection.build_folder(source)):
            return Skipped(path=top + folder, reason="a generator's own files")
        beside = self._beside_the_project(path, kind)
        if beside and not self._is_asked_for(path, kind):
            return beside
        self.aliases += filter(None, [alias])
        if reason := selection.left_out(path, self._settings, alias):
            return Skipped(path=path, reason=reason)
        if kind is None:
            self.unread.append(path)
            return Skipped(path=path, reason=unread_reason(path))
        tool, is_alone, is_listed = self._project.site.tool, len(self._files.sizes) == 1, self._is_listed(source)
        underscores_hide = tool not in ("mkdocs", "hugo") and not is_listed
        if not is_alone and (reason := selection.reason_by_name(source, kind, underscores_hide)):
            return Skipped(path=path, reason=reason)
        if fault := size_error(self._files.sizes[path], kind, self._settings):
            # A table that is empty or very large is a data file, not a damaged page.
            return Skipped(path=path, reason=fault, failed=kind not in kinds.TABLE_FORMATS)
        # Most generators also build the pages that their table of contents does not list.
        is_built = tool and not beside and not (tool in ("jupyter-book", "gitbook") and self._listed)
        return SourceFile(
            path=path,
            format=kind,
            source=source,
            route=self._project.page_folders.get(top or "", ""),
            url=self._urls.get(path),
            size=self._files.sizes[path],
            variant=self._project.variants.get(top or "", Variant()),
            alias=alias,
            loose=not (is_alone or self._urls or is_listed or is_built),
        )

    def _is_listed(self, source: str) -> bool:
        is_page = kinds.format_of(source) in ("markdown", "notebook")
        return key_of(source) in self._listed or (is_page and any(fnmatch(key_of(source), g) for g in self._globs))

    def _place(self, path: str) -> tuple[str | None, str, str | None]:
        """The innermost folder of pages that holds the file, if any does, and its `source` and `alias`."""
        top = max((top for top in self._project.page_folders if path.startswith(top)), key=len, default=None)
        if top is None:
            return None, re.sub(r"^(static|public)/", "", path.removeprefix(self._project.site.root)), None
        source = path.removeprefix(top)
        return top, source, self._project.working_folder + source if top in self._project.variants else None

    def _beside_the_project(self, path: str, kind: str | None) -> Skipped | None:
        """Why the generator would make no page of the file, if it would not."""
        top, source, _ = self._place(path)
        tool = self._project.site.tool
        if top is not None and (not tool or kind is None):
            return None
        is_document = kind and kind not in _PAGE_FORMATS and not selection.reason_by_name(source, kind, False)
        if is_document and not self._is_copy(path):
            reason = f'not a page of the project. To read such files too: include = ["*", "*{kinds.suffix_of(path)}"]'
            return Skipped(path=path, reason=selection.excluded(path, self._settings) or reason)
        if top is None:
            return self._outside(path)
        if kind == "html":
            output = "".join(source.partition("/")[:2])
            return Skipped(path=top + output, reason="HTML in a project whose sources are read instead")
        if kind not in _PAGE_FORMATS:
            return Skipped(path=path, reason="not a page of the project")
        if source == "SUMMARY.md":
            return Skipped(path=path, reason="the list of chapters")
        if selection.matches(self._unbuilt, source, "The project's configuration"):
            return Skipped(path=path, reason="the project's configuration leaves it out of the site")
        # A README has the key of an index page, but to Quarto and bookdown it is not one.
        is_readme = tool in PANDOC_TOOLS and source == "README.md"
        if is_readme or (self._project.listed_only and not self._is_listed(source)):
            return Skipped(path=path, reason="the book's list of chapters does not name it")
        return None

    def _is_copy(self, path: str) -> bool:
        """Whether the file is in the generator's output, or in a version or locale that is not read."""
        outputs = (f"{self._project.site.root}{name}/" for name in ("_build", "build", "_site", "site", "_book"))
        return path.startswith((*self._project.others, *outputs)) and not self._place(path)[2]

    def _is_asked_for(self, path: str, kind: str | None) -> bool:
        """Whether `include` names a file that is no page of the project."""
        if kind is None or self._is_copy(path):
            return False
        is_page = kind in _PAGE_FORMATS
        patterns = self._patterns_for_other_pages if is_page else selection.chosen_patterns(self._settings)
        return selection.matches(patterns, path, "include")

    @cached_property
    def _patterns_for_other_pages(self) -> tuple[str, ...]:
        """`*.md` is there to choose among the project's pages, and does not ask for its README or its blog."""
        formats = ((path, kinds.format_of(path)) for path in self._files.sizes)
        own = [path for path, kind in formats if kind in _PAGE_FORMATS and not self._beside_the_project(path, kind)]
        own += [alias for _, _, alias in map(self._place, own) if alias]
        chosen = selection.chosen_patterns(self._settings)
        return tuple(one for one in chosen if not any(selection.matches((one,), path, "include") for path in own))

    def _outside(self, path: str) -> Skipped:
        """Names the file's outermost folder that holds none of the book, so that the list stays short."""
        for folder, reason in self._project.others.items():
            if path.startswith(folder):
                name, slash, _ = path.removeprefix(folder).partition("/")
                return Skipped(path=folder + name + slash, reason=reason)
        tops = list(self._project.page_folders)
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        outermost = next((folder for folder in folders if not any(top.startswith(folder) for top in tops)), path)
        return Skipped(path=outermost, reason=f"outside the book, which is in {tops[0]}")
