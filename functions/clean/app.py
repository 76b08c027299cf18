from askbook.lambdas.clean import handler

__all__ = ["handler"]
