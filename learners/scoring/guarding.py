"""Keeping an output from replacing a study, or a table that its tree came from."""

from collections.abc import Collection

from learners.support.errors import Refusal
from learners.support.paths import AnyPath, Fingerprint, fingerprint, is_study


def refuse_to_replace_work(destination: AnyPath, sources: Collection[Fingerprint]) -> None:
    """Files move and are renamed, so both are known by their content."""
    if is_study(destination):
        raise Refusal(f"{destination} is a study, or has a study's name. Choose another name for the output.")
    if fingerprint(destination) in sources:
        raise Refusal(f"{destination} is the study's own table. Choose another name for the output.")
