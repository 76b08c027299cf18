"""From the characters drawn on one page to its lines, in reading order.

    visibility -> characters -> direction -> words -> formulas -> phrases -> tables and figures -> columns -> text

`page.py` runs these steps and checks the result. All this runs in a process of its own, so it imports little.
"""
