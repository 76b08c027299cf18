import gc

# The SDKs make a great many objects on import, and all of them stay, so searching them for garbage is time lost.
gc.disable()

from askbook.lambdas.query import handler, warm_up  # noqa: E402

warm_up()
gc.freeze()
gc.enable()

__all__ = ["handler"]
