"""libselvage through ctypes, laid out as a program built against 1.0.0 has it."""

import ctypes
from functools import cache

from support.paths import OPTIMISED

OK, VERIFY = 0, 1
DETERMINISTIC, IN_SIGNED_PROPOSAL = 1, 2


class View(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("len", ctypes.c_size_t))

    def __bytes__(self):
        return ctypes.string_at(self.data, self.len)


class Writer(ctypes.Structure):
    _fields_ = (("view", View), ("capacity", ctypes.c_size_t), ("flags", ctypes.c_bool * 3))


@cache
def library():
    loaded = ctypes.CDLL(OPTIMISED / "libselvage.so")
    loaded.slv_key_id.restype = View
    loaded.slv_version.restype = ctypes.c_char_p
    return loaded


def view(data):
    """The caller keeps `data` alive."""
    return View(ctypes.cast(data, ctypes.c_void_p), len(data))


class LibraryKey:
    def __init__(self, encoded):
        self._key = ctypes.c_void_p()
        status = library().slv_key_decode(view(encoded), view(b""), ctypes.byref(self._key), None)
        assert status == OK

    def __del__(self):
        library().slv_key_free(self._key)

    @property
    def id(self):
        return bytes(library().slv_key_id(self._key))

    def sign(self, message, context):
        out = Writer()
        inputs = (self._key, view(message), view(context), DETERMINISTIC)
        assert library().slv_key_sign(*inputs, ctypes.byref(out), None) == OK
        signature = bytes(out.view)
        library().slv_writer_clear(ctypes.byref(out))
        return signature

    def verify(self, message, context, signature):
        return library().slv_key_verify(self._key, *map(view, (message, context, signature)), None)

    def check_seal(self, signed_proposal):
        return library().slv_seal_check(self._key, IN_SIGNED_PROPOSAL, view(signed_proposal), None)
