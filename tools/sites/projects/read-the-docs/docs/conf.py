project = "Robots"
html_theme = "sphinx_rtd_theme"
extensions = ["myst_parser"]
myst_enable_extensions = ["dollarmath"]
# A file that does not exist: by default MathJax is fetched from another host.
mathjax_path = "mathjax.js"
# A name with no host is taken from `_static/`.
html_js_files = [("../widget.js", {"defer": "defer"})]
