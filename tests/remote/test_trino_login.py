"""Signing in, from sqlgen.yaml to the wire, against a loopback server that answers as Trino does over TLS."""

import json
import ssl
import threading
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import sqlgen

PASSWORD = "hush: #1 ü"
# Trino decodes a password as Latin-1.
LOGINS = {
    "Basic " + b64encode(f"me:{PASSWORD}".encode("latin-1")).decode(): "password",
    "Bearer hush": "token",
}


class Coordinator(BaseHTTPRequestHandler):
    """Answers any statement, on a second page, with the user and how they signed in."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(lambda _: {"nextUri": f"https://{self.headers['Host']}/v1/statement/1"})

    def do_GET(self):
        signature = {"rawType": "varchar", "arguments": [{"kind": "LONG", "value": 2**31 - 1}]}
        columns = [{"name": "who", "type": "varchar", "typeSignature": signature}]
        self.answer(lambda way: {"columns": columns, "data": [[f"{self.headers['X-Trino-User']} by {way}"]]})

    def answer(self, page):
        way = "certificate" if self.connection.getpeercert() else LOGINS.get(self.headers["Authorization"])
        reply = {"id": "1", "infoUri": "", "stats": {}, **page(way)}
        body = (json.dumps(reply) if way else "Access Denied: Invalid credentials").encode()
        self.send_response(200 if way else 401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def write_certificate(folder, name):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (folder / f"{name}.pem").write_bytes(certificate.public_bytes(pem))
    (folder / f"{name}.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its url, and a project folder that holds the certificates."""
    folder = tmp_path_factory.mktemp("login")
    write_certificate(folder, "server")
    write_certificate(folder, "client")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "client.pem")
    tls.load_cert_chain(folder / "server.pem", folder / "server.key")
    tls.verify_mode = ssl.CERT_OPTIONAL
    with ThreadingHTTPServer(("127.0.0.1", 0), Coordinator) as http:
        http.socket = tls.wrap_socket(http.socket, server_side=True)
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{http.server_port}", folder
        http.shutdown()


@pytest.fixture
def ask(server, monkeypatch):
    url, folder = server
    monkeypatch.setenv("TRINO_PASSWORD", PASSWORD)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(folder / "client.pem"))  # which the stage's own overrides

    def query(**settings):
        stage = {"engine": "trino", "url": url, "catalog": "hive", "user": "me", "ca_bundle": "server.pem"}
        (folder / "sqlgen.yaml").write_text(yaml.dump({"stages": {"own": stage | settings}}))
        return sqlgen.query("SELECT current_user", "own", folder=folder).to_pylist()

    return query


@pytest.mark.parametrize(
    ("settings", "way"),
    [
        ({"password": "${TRINO_PASSWORD}"}, "password"),
        ({"token": "hush\n"}, "token"),
        ({"certificate": "client.pem", "key": "client.key"}, "certificate"),
    ],
)
def test_each_login_is_sent_with_every_page(ask, settings, way):
    assert ask(**settings) == [{"who": f"me by {way}"}]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"password": "hush, but wrong"}, r"(?s)refused the login of 'me'.*`password`"),
        ({}, "refused the login"),
        ({"password": "hush€"}, "Latin-1"),
        ({"password": "hush", "token": "hush"}, "password and token"),
        ({"password": PASSWORD, "ca_bundle": "client.pem"}, r"(?s)certificate is not trusted.*`ca_bundle`"),
        ({"certificate": "lost.pem"}, "no file .*lost.pem"),
    ],
)
def test_a_failed_login_names_the_cause_and_no_secret(ask, caplog, settings, message):
    caplog.set_level("DEBUG", "sqlgen")
    with pytest.raises((sqlgen.DataError, sqlgen.SpecError), match=message) as raised:
        ask(**settings)
    assert "hush" not in str(raised.value) + caplog.text
