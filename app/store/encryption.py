"""Encrypting with the secret key: SAMECAUSE_SECRET_KEY, or else one that we make in the data folder."""

import base64
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from app.domain.errors import UserError
from app.settings import Settings


class WrongKey(UserError):
    """The text was sealed with another key, or has been altered."""


def key_file(settings: Settings) -> Path:
    return settings.data_dir / "secret_key"


def has_key(settings: Settings) -> bool:
    return settings.secret_key is not None or key_file(settings).exists()


def seal(settings: Settings, text: str) -> str:
    return _cipher(settings).encrypt(text.encode()).decode()


def unseal(settings: Settings, sealed: str) -> str:
    try:
        return _cipher(settings).decrypt(sealed.encode()).decode()
    except InvalidToken:
        raise WrongKey("SAMECAUSE_SECRET_KEY is not the key that encrypted the stored secrets.") from None


def mark(settings: Settings, text: str) -> str:
    """A digest that cannot be checked against guesses without the key."""
    return hmac.new(_derive(_secret(settings))[32:], text.encode(), "sha256").hexdigest()


def _cipher(settings: Settings) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_derive(_secret(settings))[:32]))


@lru_cache(maxsize=4)
def _derive(secret: str) -> bytes:
    # A slow derivation, since a person may have chosen the key.
    return Scrypt(salt=b"samecause secret key", length=64, n=2**14, r=8, p=1).derive(secret.encode())


def _secret(settings: Settings) -> str:
    if settings.secret_key is not None:
        return settings.secret_key.get_secret_value().strip()
    path = key_file(settings)
    try:
        if not path.exists():
            _make_key_file(path)
        secret = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise UserError(
            f"Cannot keep the secret key in {path}: {error.strerror}. "
            "Set SAMECAUSE_SECRET_KEY, or SAMECAUSE_DATA_DIR to a folder that this user can write."
        ) from None
    if not secret:
        raise UserError(f"{path} is empty. Restore it, or set SAMECAUSE_SECRET_KEY.")
    return secret


def _make_key_file(path: Path) -> None:
    """Of processes that start together, one wins, and none sees a half-written file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".secret_key-") as draft:
        draft.write(secrets.token_urlsafe(48) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
