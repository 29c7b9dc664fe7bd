from openends.wording import percent, plural

__all__ = ["percent", "plural"]
