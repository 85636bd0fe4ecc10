"""Prints a model file's workload. The clsweep program runs this."""

import argparse
import sys

from . import ModelError, read


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m clsweep.models", description=__doc__)
    parser.add_argument("file", help="an ONNX or GGUF file")
    parser.add_argument(
        "--dim", action="append", default=[], metavar="NAME=VALUE", help="a number or a range"
    )
    arguments = parser.parse_args()
    dims: dict[str, str] = {}
    for setting in arguments.dim:
        name, _, value = setting.rpartition("=")
        if not name or name in dims:
            parser.error(f"--dim '{setting}' must be NAME=VALUE, with each name given once")
        dims[name] = value
    try:
        print(read(arguments.file, dims), end="")
    except ModelError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
