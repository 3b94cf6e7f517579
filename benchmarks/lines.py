import gzip
from pathlib import Path


def read_lines(path: Path) -> list[str]:
    """Of a corpus file, which may be gzipped. Only a line feed ends a line."""
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return content.decode().split("\n")[:-1]
