"""The one place that makes AWS clients, and words their failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .errors import DataError, SpecError, suggest

_SIGN_IN = "Name a profile with --profile, or set AWS_PROFILE; with single sign-on, run `aws sso login`."
_BAD_CREDENTIALS = {
    "ExpiredToken",
    "ExpiredTokenException",
    "InvalidAccessKeyId",
    "InvalidClientTokenId",
    "InvalidSignatureException",
    "InvalidToken",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
}


def session(profile: str | None = None, region: str | None = None) -> Any:
    """A boto3 session with the usual credentials, or those of a named profile."""
    import boto3

    with aws_errors():
        return boto3.Session(profile_name=profile, region_name=region)


def client(service: str, profile: str | None = None, region: str | None = None, **config: Any) -> Any:
    """A client. `config` is passed to botocore's Config. Make its calls inside `aws_errors`."""
    from botocore.config import Config

    with aws_errors():
        return session(profile, region).client(service, config=Config(**config))


@contextmanager
def aws_errors(where: str = "") -> Iterator[None]:
    """Turn boto's exceptions into ours."""
    from boto3.exceptions import Boto3Error
    from botocore import exceptions
    from botocore.session import Session

    try:
        yield
    except exceptions.ProfileNotFound as error:
        name = error.kwargs["profile"]
        hint = suggest(name, Session().available_profiles, "profiles")
        raise SpecError(f"there is no AWS profile {name!r}", hint=hint) from None
    except exceptions.NoRegionError:
        raise SpecError(
            "no AWS region is set", where=where, hint="Set AWS_DEFAULT_REGION, or `region` in the profile."
        ) from None
    except exceptions.ParamValidationError as error:
        raise SpecError(" ".join(str(error).split()), where=where) from None
    except (
        exceptions.NoCredentialsError,
        exceptions.PartialCredentialsError,
        exceptions.CredentialRetrievalError,
        exceptions.TokenRetrievalError,
        exceptions.SSOError,
    ) as error:
        raise DataError(f"no usable AWS credentials: {error}", where=where, hint=_SIGN_IN) from None
    except exceptions.ClientError as error:
        details = error.response.get("Error", {})
        code = details.get("Code", "")
        raise DataError(
            f"AWS refused {error.operation_name}: {details.get('Message', 'no reason given')} ({code})",
            where=where,
            hint=_SIGN_IN if code in _BAD_CREDENTIALS else "",
        ) from error
    except (exceptions.BotoCoreError, Boto3Error) as error:
        raise DataError(str(error), where=where) from error
