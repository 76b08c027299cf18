from askbook.serving.live import load_models

__all__ = ["load_models"]
