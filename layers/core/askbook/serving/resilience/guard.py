from askbook.serving.guard import Guard

__all__ = ["Guard"]
