"""What the user says about a rename, beyond the names."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Options(Struct, kw_only=True):
    camel: Mapping[str, str] = {}
    symbol: bool = False
    allow_existing: bool = False
    all_namespaces: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
