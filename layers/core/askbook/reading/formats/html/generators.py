"""All that is particular to a site generator, as CSS selectors. The general reader needs none of it to work."""

from dataclasses import dataclass

from askbook.reading.formats.html.tree import Document


@dataclass(frozen=True)
class SiteGenerator:
    """`sign` identifies its pages, `content` holds their text, and `clutter` is left out of that.

    `menu` is its list of pages, and `next` its link to the following page. If `content_required`, a page without
    `content` is one that the generator made up, such as a tag list. If `opens_with_title`, a page's first heading
    is its title, whatever its level.
    """

    name: str
    sign: str
    content: str
    clutter: str = ""
    menu: str = ""
    next: str = ""
    content_required: bool = False
    opens_with_title: bool = False


GENERATORS = (
    SiteGenerator(
        "Docusaurus",
        sign="#__docusaurus, .theme-doc-markdown",
        content=".theme-doc-markdown, .docs-doc-page article .markdown",
        clutter="[class*=buttonGroup], [class*=docCardListItem], .table-of-contents",
        menu=".theme-doc-sidebar-menu",
        next="a.pagination-nav__link--next",
        content_required=True,
    ),
    SiteGenerator(
        "mdBook",
        sign="#mdbook-content, #mdbook-help-container, .nav-chapters, .menu-title, ol.chapter",
        content="main",
        clutter=".boring, pre .buttons",
        menu="ol.chapter",
        opens_with_title=True,
    ),
    SiteGenerator(
        "MkDocs Material",
        sign=".md-content",
        content=".md-content__inner",
        clutter=".md-content__button, .md-source-file, .md-tags, .md-feedback, .md-tag-listing",
        menu=".md-nav--primary",
        next="a.md-footer__link--next",
    ),
    SiteGenerator(
        "VitePress",
        sign=".VPContent",
        content="main .vp-doc, .VPDoc main",
        clutter="div[class*=language-] > span.lang, .line-numbers-wrapper, .table-of-contents",
        menu="#VPSidebarNav",
        next="a.pager-link.next",
        content_required=True,
    ),
    SiteGenerator(
        "Starlight",
        sign=".sl-markdown-content",
        content="main",
        clutter=".sl-anchor-link, .expressive-code .copy, .expressive-code .gutter, .sl-banner, .hero .actions",
        menu=".sidebar-content ul.top-level",
    ),
    SiteGenerator(
        "Quarto",
        sign="#quarto-document-content",
        content="#quarto-document-content",
        clutter=".quarto-title-meta, .quarto-categories, .code-annotation-anchor, .code-annotation-gutter,"
        "#quarto-citation, #quarto-reuse, .quarto-alternate-formats, .quarto-listing",
        menu="#quarto-sidebar .sidebar-menu-container",
    ),
    SiteGenerator(
        "GitBook, HonKit and bookdown",
        sign=".book-body",
        content=".page-inner section.normal, .page-inner",
        clutter=".search-results, a.anchor-section",
        menu=".book-summary ul.summary",
        next="a.navigation-next",
        opens_with_title=True,
    ),
    SiteGenerator(
        "bookdown (Bootstrap)", sign=".sidebar-book", content="main", clutter=".chapter-nav", menu=".book-toc"
    ),
    SiteGenerator(
        "Sphinx and Jupyter Book",
        sign="script[src*=documentation_options], .sphinxsidebar, .bd-article, #jb-print-docs-body, .rst-content",
        content="article.bd-article, [itemprop=articleBody], div.body, article[role=main], #main-content",
        clutter=".toctree-wrapper, .viewcode-link, .onlyprint, .prev-next-area, .prev-next-bottom, div.contents,"
        ".nbinput > .prompt, .nboutput > .prompt, .sphx-glr-footer, .sphx-glr-download-link-note, .backrefs",
        menu=".bd-docs-nav, #bd-docs-nav, .wy-menu-vertical, .sidebar-tree",
        next="a.right-next",
    ),
    SiteGenerator(
        "DocBook",
        sign=".navheader, .navfooter, .titlepage",
        content="body",
        clutter=".navheader, .navfooter, .list-of-tables, .list-of-figures, .list-of-examples",
        next="a[accesskey=n]",
    ),
)
UNKNOWN = SiteGenerator("unknown", sign="", content="")


def generator_of(document: Document) -> SiteGenerator:
    return next((generator for generator in GENERATORS if document.first(generator.sign) is not None), UNKNOWN)
