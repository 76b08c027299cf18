import gc

# The SDKs make a great many objects on import, and all of them stay, so searching them for garbage is time lost.
gc.disable()

from askbook.lambdas.query import handler, warm_up  # noqa: E402

warm_up()
gc.freeze()
# The first request builds clients and validators, which stay too.
gc.set_threshold(50_000)
gc.enable()

__all__ = ["handler"]
