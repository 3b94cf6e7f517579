"""Translating a corpus on the devices of a Ray cluster. Ray is an extra, and is imported only when used."""
