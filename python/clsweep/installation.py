"""Where the wheel keeps its compiled parts."""

from pathlib import Path

from .errors import Error


def native_file(name: str) -> Path:
    path = Path(__file__).parent / "native" / name
    if not path.exists():
        raise Error(f"{path} is missing. In a checkout, install the package first: pip install .")
    return path
