"""What the commands are given: files, standard input and addresses."""

import argparse
import re
import sys
from contextlib import nullcontext
from pathlib import Path

from collective.feedfiller.errors import Refusal, too_large
from collective.feedfiller.sources.lines import feed_address
from collective.feedfiller.urls import masked

_ADDRESS = re.compile(r"\s*([a-z][a-z\d+-]*://|feed:)", re.IGNORECASE)


def is_address(source: str) -> bool:
    return bool(_ADDRESS.match(source))


def address_of(source: str) -> str:
    try:
        return feed_address(source)
    except ValueError as error:
        raise Refusal(str(error)) from None


def name_of(source: str) -> str:
    """How `source` is shown. It may be an address even without a scheme."""
    return masked(source) if is_address(source) or re.search("[?@]", source) else source


def add_url_option(parser: argparse.ArgumentParser) -> None:
    def address(text: str) -> str:
        try:
            return text and feed_address(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    parser.add_argument("--url", type=address, default="", help="the address that a file came from")


def read_file(name: str, limit: int) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            content = file.read(limit + 1)
    except FileNotFoundError:
        raise Refusal(
            "There is no such file. An address starts with http:// or https://."
        ) from None
    except OSError as error:
        raise Refusal(f"The file cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise too_large(limit)
    return content
