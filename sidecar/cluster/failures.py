"""The cluster's refusals, each as one line for the user."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from opensearchpy import OpenSearch, exceptions

from sidecar.cluster.connection import Cluster
from sidecar.errors import UserError


@contextmanager
def connected(cluster: Cluster, index: str, purpose: str, timeout: float = 60) -> Iterator[OpenSearch]:
    """A client whose failures are raised as UserError. `purpose` completes "cannot": "read all of shop"."""
    try:
        with closing(cluster.client(timeout)) as client:
            yield client
    except exceptions.OpenSearchException as error:
        raise UserError(_explain(error, cluster, index, purpose)) from None


def _explain(error: exceptions.OpenSearchException, cluster: Cluster, index: str, purpose: str) -> str:
    url = cluster.url
    match error:
        case exceptions.SSLError():
            return (
                f"cannot make a trusted TLS connection to {url}: "
                "--cluster-ca names a private CA, and --cluster-cert a client certificate"
            )
        case exceptions.ConnectionTimeout():
            return f"the cluster at {url} did not answer in time"
        case exceptions.ConnectionError():
            return f"cannot reach the cluster at {url}"
        case exceptions.AuthenticationException():
            return (
                f"the cluster at {url} refused the credentials (401): "
                "give them as USER:PASSWORD@ in the URL, or with --api-key"
            )
        case exceptions.AuthorizationException(args=(_, _, {"message": str(said)} | {"Message": str(said)})):
            # Amazon's gateway says this. Below its first line it quotes the request, with the session token.
            reason = said.partition("\n")[0][:300].rstrip(". ")
            advice = "check --aws-region, the credentials and the access policy"
            advice = advice if cluster.aws_region else "on Amazon OpenSearch Service, give --aws-region"
            return f"cannot {purpose} at {url} (403: {reason}): {advice}"
        case exceptions.AuthorizationException():
            return f"these credentials may not {purpose} at {url} (403)"
        case exceptions.NotFoundError(error="index_not_found_exception"):
            return f"no index or alias named {index} at {url}"
        case exceptions.TransportError():
            return (
                f"cannot {purpose} at {url}: {error.status_code} {' '.join(reason_for(error).split())[:300]}"
            )
    return f"{url} does not answer like OpenSearch or Elasticsearch"


def reason_for(error: exceptions.TransportError) -> str:
    match error.args:
        case (_, kind, {"error": {"root_cause": [{"reason": str(reason)}, *_]}}):
            return f"{kind}: {reason}"
    return str(error.error)
