from askbook.lambdas.teach import handler

__all__ = ["handler"]
