from askbook.lambdas.embed import handler

__all__ = ["handler"]
