"""A cluster of two nodes with OpenSearch's security plugin: TLS, users, document- and field-level security.

The security plugin is in its default mode, `adaptive`: it applies a role's query inside Lucene, unless the
query has a terms lookup. Then it rewrites the search instead, which it calls filter level.
"""

import json
import re
import ssl
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import bcrypt
import trustme
import urllib3
from cryptography.hazmat.primitives import serialization
from maven import fetched
from servers import Node, free_port, opensearch, wait_for
from support import Engine

SECURITY = "org.opensearch.plugin:opensearch-security:3.4.0.0:zip"
SECURITY_SHA256 = "fc164c084979f7f793d295b6bca56bf8bee76dafb762adef9f14fa872e0a7596"
PASSWORD = "correct-Horse-battery-9"
"""Of every user."""
_HASH = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
_API = "/_plugins/_security/api"


@dataclass(frozen=True)
class SecuredCluster:
    nodes: list[Node]
    urls: list[str]
    ca: Path

    @property
    def sidecar(self) -> str:
        """The address that the plugin calls."""
        return self.nodes[0].sidecars[0]

    def client(self, user: str = "admin", url: str = "") -> Engine:
        """`url` is another node's, or a proxy's."""
        headers = urllib3.make_headers(basic_auth=f"{user}:{PASSWORD}")
        return Engine(url or self.urls[0], ssl.create_default_context(cafile=self.ca), headers)

    def options(self, user: str = "admin") -> list[str]:
        """For a command that reaches the cluster."""
        urls = ",".join(self.urls).replace("//", f"//{user}:{PASSWORD}@")
        return ["--cluster", urls, "--cluster-ca", str(self.ca)]

    def user(self, role: dict) -> str:
        """The name of a new user who has just this role. Both nodes know it on return."""
        name, admin = f"user-{uuid4().hex[:8]}", self.client()
        admin.ok("PUT", f"{_API}/roles/{name}", role)
        admin.ok("PUT", f"{_API}/internalusers/{name}", {"hash": _HASH, "opendistro_security_roles": [name]})
        for url in self.urls:
            client = self.client(name, url)
            wait_for(
                lambda client=client: name.encode() in client.send("GET", "/_plugins/_security/authinfo").data
            )
        return name


@contextmanager
def secured_cluster(folder: Path) -> Iterator[SecuredCluster]:
    files, plugins = _certificate() | _security_config(), [_security_plugin(folder)]
    (folder / "ca.pem").write_bytes(files["ca.pem"])
    sidecars, transports = [f"127.0.0.1:{free_port()}"], {name: free_port() for name in ("one", "two")}
    settings = {
        "discovery.type": "zen",
        "discovery.seed_hosts": ",".join(f"127.0.0.1:{port}" for port in transports.values()),
        "cluster.initial_cluster_manager_nodes": "one",
        "didyoumean.deadline": "10s",
        "plugins.security.ssl.http.enabled": "true",
        "plugins.security.nodes_dn": "*",
        "plugins.security.allow_default_init_securityindex": "true",
        "plugins.security.restapi.roles_enabled": "all_access",
    }
    for layer in ("http", "transport"):
        for key, file in {"pemcert": "node.pem", "pemkey": "key.pem", "pemtrustedcas": "ca.pem"}.items():
            settings[f"plugins.security.ssl.{layer}.{key}_filepath"] = file

    with ExitStack() as running:

        def start(name: str) -> Node:
            own = settings | {"node.name": name, "transport.port": transports[name]}
            return running.enter_context(
                opensearch(
                    sidecars=sidecars, settings=own, files=files, plugins=plugins, brief=True, wait=False
                )
            )

        with ThreadPoolExecutor() as threads:
            nodes = list(threads.map(start, transports))
        urls = [node.url.replace("http:", "https:") for node in nodes]
        cluster = SecuredCluster(nodes, urls, folder / "ca.pem")
        health = "/_cluster/health?wait_for_nodes=2&wait_for_status=green"
        for url in urls:
            wait_for(lambda url=url: cluster.client(url=url).send("GET", health).status == 200, 300)
        yield cluster


def _security_plugin(folder: Path) -> Path:
    """Maven Central has no build for 3.5, so this is that for 3.4, with its descriptor changed to match."""
    with zipfile.ZipFile(fetched(SECURITY, SECURITY_SHA256)) as plugin:
        plugin.extractall(home := folder / "opensearch-security")
    descriptor = home / "plugin-descriptor.properties"
    descriptor.write_text(
        re.sub(r"opensearch.version=.*", "opensearch.version=3.5.0", descriptor.read_text())
    )
    return home


def _certificate() -> dict[str, bytes]:
    authority = trustme.CA()
    leaf = authority.issue_cert("127.0.0.1", "localhost", common_name="node")
    key = serialization.load_pem_private_key(leaf.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"ca.pem": authority.cert_pem.bytes(), "node.pem": leaf.cert_chain_pems[0].bytes(), "key.pem": key}


def _security_config() -> dict[str, bytes]:
    """Basic authentication, and one user, `admin`. JSON is YAML."""
    basic = {
        "http_enabled": True,
        "order": 0,
        "http_authenticator": {"type": "basic", "challenge": True},
        "authentication_backend": {"type": "intern"},
    }
    contents = {
        "config": {"config": {"dynamic": {"authc": {"basic": basic}}}},
        "internal_users": {"admin": {"hash": _HASH}},
        "roles_mapping": {"all_access": {"users": ["admin"]}},
        **{name: {} for name in ("roles", "action_groups", "tenants", "nodes_dn", "allowlist")},
    }
    return {
        f"opensearch-security/{name}.yml": json.dumps(
            {"_meta": {"type": name.replace("_", ""), "config_version": 2}, **content}
        ).encode()
        for name, content in contents.items()
    }
