"""Private modules under the names that pickles of earlier releases have for them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

#: Each defines a result, an error, or a public function or method, which pickle stores by name.
MOVED = {
    "dmx._arguments": "dmx._validation.arguments",
    "dmx._config": "dmx._runtime.config",
    "dmx._fitted_model": "dmx._base.fitted_model",
    "dmx._info": "dmx._runtime.info",
    "dmx._kernel_model": "dmx._base.kernel_model",
    "dmx._layout": "dmx._validation.layout",
    "dmx._model_file": "dmx._io.model_file",
    "dmx._regression": "dmx._base.regression",
    "dmx._search": "dmx._base.search",
    "dmx.linear_model._planes": "dmx.linear_model._base",
}


class _Importer:
    """Gives the module of the new name to an import of the old."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make the placeholder."""

    def exec_module(self, placeholder: ModuleType) -> None:
        sys.modules[placeholder.__name__] = import_module(MOVED[placeholder.__name__])


def install() -> None:
    """Go last among the importers, so as to see only the names that no other finds."""
    sys.meta_path.append(_Importer())
