"""Answering with a language model: the model decides and explains, and a judge and code check what it wrote.

Start reading at `teaching.py`.
"""
