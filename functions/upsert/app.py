from askbook.lambdas.upsert import handler

__all__ = ["handler"]
