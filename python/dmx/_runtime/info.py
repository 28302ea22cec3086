"""Facts about this build."""

from dmx import _core


def build_info() -> dict[str, str]:
    """Describe the compiled core that is in use.

    Returns
    -------
    dict
        ``version``, ``isa`` (the instruction-set level), ``compiler`` and ``eigen``.
    """
    return dict(zip(("version", "isa", "compiler", "eigen"), _core.build_info(), strict=True))


__version__ = build_info()["version"]
