"""The live edition as web pages: `/read` and `/chat`. Their script and style sheet are in `widget/pages`."""
