"""Blobs in an S3 bucket."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.errors import Rejected, Unavailable
from askbook.models.prompts import Json

_DELETE_BATCH = 1000
_UPLOAD_SECONDS = 3600


class S3Blobs:
    """Needs s3:ListBucket even to read: without it, S3 reports a missing key as access denied."""

    def __init__(self, bucket: str) -> None:
        self._bucket = bucket
        self._resource = f"the bucket {bucket}"
        self._client = aws_client("s3", timeout=10)

    def get(self, key: str) -> bytes | None:
        with aws_errors(self._resource), suppress(self._client.exceptions.NoSuchKey):
            return bytes(self._client.get_object(Bucket=self._bucket, Key=key)["Body"].read())
        return None

    def put(self, key: str, data: bytes) -> None:
        with aws_errors(self._resource):
            self._client.put_object(Bucket=self._bucket, Key=key, Body=data)

    def upload_url(self, key: str, size: int) -> str:
        """Where a browser may PUT the blob for a while. The size is signed, so S3 refuses any other."""
        signed = {"Bucket": self._bucket, "Key": key, "ContentLength": size}
        with aws_errors(self._resource):
            return str(self._signer.generate_presigned_url("put_object", signed, _UPLOAD_SECONDS))

    def delete(self, keys: Sequence[str]) -> None:
        for start in range(0, len(keys), _DELETE_BATCH):
            objects = [{"Key": key} for key in keys[start : start + _DELETE_BATCH]]
            with aws_errors(self._resource):
                reply = self._client.delete_objects(Bucket=self._bucket, Delete={"Objects": objects, "Quiet": True})
            for failure in reply.get("Errors", ()):  # S3 reports failed deletes in a reply of status 200.
                cause = f"Cannot delete {failure['Key']} from {self._resource} ({failure['Code']})."
                if failure["Code"] == "AccessDenied":
                    raise Rejected(f"{cause} Allow s3:DeleteObject on it.")
                raise Unavailable(f"{cause} Try again.")

    def sizes(self, prefix: str) -> dict[str, int]:
        return {item["Key"]: item["Size"] for item in self._listing(prefix)}

    def versions(self, prefix: str) -> dict[str, tuple[float, str]]:
        """For each key, when its object was written, in whole epoch seconds, and its ETag."""
        return {item["Key"]: (item["LastModified"].timestamp(), item["ETag"]) for item in self._listing(prefix)}

    @cached_property
    def _signer(self) -> Any:
        # By default, a presigned URL has an older signature that omits the size, and a host that may redirect.
        style = "virtual" if ".amazonaws.com" in self._client.meta.endpoint_url else "path"
        return aws_client("s3", timeout=10, signature_version="s3v4", s3={"addressing_style": style})

    def _listing(self, prefix: str) -> Iterator[Json]:
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        with aws_errors(self._resource):
            yield from (item for page in pages for item in page.get("Contents", ()))
