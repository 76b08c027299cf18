from askbook.lambdas.chunk import handler

__all__ = ["handler"]
