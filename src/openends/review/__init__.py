"""The browser app: a thin layer over `Study`. Start it with `openends review`."""
