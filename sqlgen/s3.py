"""Objects on S3. They pass through local files, so that one reader and one writer serve both."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeGuard

from . import aws
from .errors import SpecError

_PARALLEL_FILES = 8


def is_s3(location: object) -> TypeGuard[str]:
    return isinstance(location, str) and location[:5].lower() == "s3://"


def split_url(url: str) -> tuple[str, str]:
    bucket, _, key = url[5:].partition("/")
    if not re.fullmatch(r"[\w.-]+", bucket):
        raise SpecError(f"{url!r} names no bucket", hint="Write it as s3://bucket/key.")
    return bucket, key


class S3:
    """Takes and gives s3:// URLs."""

    def __init__(self, profile: str | None) -> None:
        self.client = aws.client("s3", profile, max_pool_connections=10 * _PARALLEL_FILES)

    def list(self, prefix: str) -> list[str]:
        bucket, key = split_url(prefix)
        with aws.aws_errors(prefix):
            pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
            keys = [entry["Key"] for page in pages for entry in page.get("Contents", ())]
        return [f"s3://{bucket}/{key}" for key in keys if not key.endswith(("/", "_$folder$"))]

    def exists(self, url: str) -> bool:
        """Asks for the object itself, which takes no permission to list the bucket."""
        bucket, key = split_url(url)
        with aws.aws_errors(url):
            try:
                return bool(key and not key.endswith("/") and self.client.head_object(Bucket=bucket, Key=key))
            except self.client.exceptions.ClientError:
                return False  # the listing that follows gives the reason

    def download(self, targets: Mapping[str, Path]) -> None:
        def fetch(url: str) -> None:
            with aws.aws_errors(url):
                self.client.download_file(*split_url(url), str(targets[url]))

        if len(targets) == 1:  # in this thread, Ctrl-C cancels the transfer
            fetch(*targets)
            return
        with ThreadPoolExecutor(_PARALLEL_FILES) as pool:
            tuple(pool.map(fetch, targets))

    def upload(self, path: Path, url: str) -> None:
        """S3 shows an object only once all of it has arrived."""
        with aws.aws_errors(url):
            self.client.upload_file(str(path), *split_url(url))

    def delete(self, urls: Iterable[str]) -> None:
        for url in urls:
            bucket, key = split_url(url)
            with aws.aws_errors(url):
                self.client.delete_object(Bucket=bucket, Key=key)
