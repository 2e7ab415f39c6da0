"""The sidecar's own signature for Amazon OpenSearch Service."""

from functools import cache
from typing import Any

from opensearchpy import Urllib3AWSV4SignerAuth

from sidecar.errors import UserError


def signer(region: str) -> Urllib3AWSV4SignerAuth:
    """It may block, to fetch credentials or renew them."""
    try:
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise UserError("--aws-region takes botocore: install the extra [aws]") from None
    try:
        # The session keeps what it finds, and a role's credentials renew themselves.
        if credentials := _session().get_credentials():
            credentials.get_frozen_credentials()
            return Urllib3AWSV4SignerAuth(credentials, region)
    except (BotoCoreError, ClientError) as error:
        raise UserError(f"cannot get AWS credentials: {' '.join(str(error).split())}") from None
    raise UserError(
        "--aws-region found no AWS credentials: give this host a role, or set AWS_PROFILE, "
        "or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    )


@cache
def _session() -> Any:
    import botocore.session

    return botocore.session.get_session()
