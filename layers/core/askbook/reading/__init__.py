"""From files to pages of typed blocks."""
