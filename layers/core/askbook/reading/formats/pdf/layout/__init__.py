"""From the characters drawn on one page to its lines, in reading order.

    drawing -> words -> formulas -> phrases -> tables and figures -> columns -> text

This runs in a process of its own, so it imports little.
"""
