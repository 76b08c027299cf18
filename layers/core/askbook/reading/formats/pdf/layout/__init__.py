"""From the characters drawn on one page to its lines, in reading order.

    visibility -> characters -> direction -> words -> formulas -> phrases -> tables and figures -> columns -> text

`../extraction.py` runs the steps up to words, and `lines.py` the rest.
They run in a process of their own, which starts for each file, so they import little.
"""
