"""Stands in for the C half of `ssl`, so that HTTP clients can make and set up their contexts.

Their requests then go to the host, and no context is ever used.
"""

from typing import NoReturn, Self

# urllib3 refuses to load with a library of another name or an older version.
OPENSSL_VERSION = "OpenSSL 3.0.0 (a placeholder)"
OPENSSL_VERSION_INFO = _OPENSSL_API_VERSION = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x30000000
_DEFAULT_CIPHERS = ""

HAS_ALPN = HAS_ECDH = HAS_PHA = HAS_SNI = HAS_TLSv1_2 = HAS_TLSv1_3 = True
HAS_NPN = HAS_PSK = HAS_SSLv2 = HAS_SSLv3 = HAS_TLSv1 = HAS_TLSv1_1 = HAS_TLS_UNIQUE = False

CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = range(3)
PROTOCOL_TLS, PROTOCOL_TLSv1_2, PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 2, 5, 16, 17
PROTO_MINIMUM_SUPPORTED, PROTO_MAXIMUM_SUPPORTED = -2, -1
PROTO_SSLv3, PROTO_TLSv1, PROTO_TLSv1_1, PROTO_TLSv1_2, PROTO_TLSv1_3 = range(0x300, 0x305)
OP_NO_SSLv2, OP_NO_TICKET, OP_NO_COMPRESSION = 0, 1 << 14, 1 << 17
OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_1 = 1 << 25, 1 << 26, 1 << 28
VERIFY_DEFAULT, VERIFY_X509_STRICT, VERIFY_X509_PARTIAL_CHAIN = 0, 1 << 5, 1 << 19
HOSTFLAG_NEVER_CHECK_SUBJECT = 1 << 5
SSL_ERROR_EOF = 8
ALERT_DESCRIPTION_CLOSE_NOTIFY = 0
ENCODING_PEM, ENCODING_DER = 1, 2


class SSLError(OSError): ...


class SSLCertVerificationError(SSLError, ValueError): ...


class SSLEOFError(SSLError): ...


class SSLSyscallError(SSLError): ...


class SSLWantReadError(SSLError): ...


class SSLWantWriteError(SSLError): ...


class SSLZeroReturnError(SSLError): ...


class MemoryBIO: ...


class SSLSession: ...


def _refuse(*arguments: object, **named: object) -> NoReturn:
    raise NotImplementedError("a component has no TLS; it reaches models through the host")


RAND_add = RAND_bytes = RAND_status = nid2obj = _refuse


def txt2obj(oid: str, name: bool = False) -> tuple[int, str, str, str]:
    return hash(oid), oid, oid, oid


def get_default_verify_paths() -> tuple[str, str, str, str]:
    return "SSL_CERT_FILE", "", "SSL_CERT_DIR", ""


class _SSLContext:
    # `ssl` reaches them as descriptors.
    __slots__ = (
        *("_host_flags", "check_hostname", "maximum_version", "minimum_version", "options"),
        *("protocol", "verify_flags", "verify_mode"),
    )

    def __new__(cls, protocol: int) -> Self:
        context = super().__new__(cls)
        is_client = protocol == PROTOCOL_TLS_CLIENT
        settings = dict.fromkeys(_SSLContext.__slots__, 0) | {
            "check_hostname": is_client,
            "maximum_version": PROTO_MAXIMUM_SUPPORTED,
            "minimum_version": PROTO_TLSv1_2,
            "protocol": protocol,
            "verify_mode": CERT_REQUIRED if is_client else CERT_NONE,
        }
        for name, value in settings.items():
            vars(_SSLContext)[name].__set__(context, value)
        return context

    def _ignore(self, *arguments: object, **named: object) -> None:
        pass

    load_cert_chain = load_verify_locations = set_default_verify_paths = _ignore
    set_ciphers = _set_alpn_protocols = _ignore
    post_handshake_auth = None
    _wrap_bio = _wrap_socket = _refuse
