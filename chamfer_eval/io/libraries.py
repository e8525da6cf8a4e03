"""Other libraries' readers: imported on first use, and with their failures in our words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from chamfer_eval.errors import MalformedError, install

logging.getLogger("laspy").addHandler(logging.NullHandler())  # or it prints what we are about to raise


@contextmanager
def library(what: str, extra: str) -> Iterator[None]:
    """`what` names the format, and `extra` the optional dependencies that read it."""
    try:
        yield
    except MalformedError:
        raise
    except ImportError as error:
        raise MalformedError(f"is {what}, which needs the extra {extra!r} ({error})", install(extra)) from None
    except Exception as error:  # each library has its own ways to fail on a damaged file
        detail = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise MalformedError(f"is truncated, or not valid {what} ({detail})") from None
