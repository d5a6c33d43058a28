"""Hashes of passwords, keys and session tokens."""

import asyncio
import hashlib
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

_HASHER = PasswordHasher()
# A hash takes 64 MiB and a good part of a second's CPU. On a thread of their own, a rush of
# sign-ins neither fills the memory nor holds up the agents' threads.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="passwords")


def digest(secret: str) -> str:
    """Hash a random secret. Nobody can guess one, however fast the hash is."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


async def hash_password(password: str) -> str:
    return await asyncio.wrap_future(_THREAD.submit(_HASHER.hash, _encoded(password)))


async def verify_password(password: str, stored: str | None) -> bool:
    """Return whether the password matches.

    With nothing stored it is False, and takes just as long.
    """
    if stored is None:
        await hash_password(password)
        return False
    try:
        return await asyncio.wrap_future(_THREAD.submit(_HASHER.verify, stored, _encoded(password)))
    except VerificationError:
        return False


def _encoded(password: str) -> bytes:
    """Normalize and encode a password.

    Keyboards differ in the code points that they send for one character.
    """
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
