"""The digest of traces and of whatever else a hook hashes: BLAKE2b with 32 bytes, in hex."""

# hashlib gives this very function, but loads OpenSSL first, which is a twentieth of an agent hook's time.
from _blake2 import blake2b


def quick_digest(data: bytes) -> str:
    return blake2b(data, digest_size=32).hexdigest()
