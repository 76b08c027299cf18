from askbook.lambdas.trigger import handler

__all__ = ["handler"]
