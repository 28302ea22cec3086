"""The public names of dmx with their arguments. Run this file to add new ones to the snapshot."""

import inspect
import json

from catalogue import RELEASED

import dmx.dask
import dmx.plot

SNAPSHOT = RELEASED / "signatures.json"


def is_ours(value):
    value = value.fget if isinstance(value, property) else value
    return getattr(value, "__module__", "").partition(".")[0] == "dmx"


def arguments(value):
    """Each as text, such as "alpha=1.0". "*" comes before those that are given by name only."""
    if not callable(value):
        return []
    bare = [
        each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()
    ]
    texts = [str(each) for each in bare]
    named = [each.kind is each.KEYWORD_ONLY for each in bare]
    if any(named):
        texts.insert(named.index(True), "*")
    return texts


def members(owner):
    """What dmx defines on a class, and not what it inherits from scikit-learn."""
    for base in owner.__mro__:
        if is_ours(base):
            names = (name for name in vars(base) if not name.endswith("_request"))
            yield from (name for name in names if not name.startswith("_"))


def public(module):
    for name in getattr(module, "__all__", None) or dir(module):
        value = getattr(module, name)
        if inspect.ismodule(value) and module is dmx:
            yield from public(value)
        elif not name.startswith("_") and is_ours(value):
            yield f"{module.__name__}.{name}", value


def current():
    found = {}
    for name, value in (*public(dmx), *public(dmx.dask), *public(dmx.plot)):
        is_class = inspect.isclass(value)
        found[name] = [] if is_class and issubclass(value, Exception) else arguments(value)
        if is_class and (name.count(".") == 2 or value.__module__ == "dmx"):
            found |= {f"{name}.{each}": arguments(getattr(value, each)) for each in members(value)}
    return found


def breaks(old, new):
    """Return the first way in which a call that fitted `old` would not fit `new`, or None."""

    def placed(texts):
        return [text.partition("=")[0] for text in texts[: [*texts, "*"].index("*")]]

    names = {text.partition("=")[0] for text in old}
    if lost := [
        t for t in old if t != "*" and not any(n.partition("=")[0] == t or n == t for n in new)
    ]:
        return f"{lost[0]} is gone or has another default"
    if placed(new)[: len(placed(old))] != placed(old):
        return "its arguments have moved"
    if needed := [text for text in new if text not in names and not {"=", "*"} & set(text)]:
        return f"{needed[0]} is new and has no default"
    return None


def broken_promises():
    now = current()
    faults = {
        name: breaks(old, now[name]) if name in now else "it is gone"
        for name, old in json.loads(SNAPSHOT.read_text()).items()
    }
    return {name: fault for name, fault in faults.items() if fault}


if __name__ == "__main__":
    assert not broken_promises(), broken_promises()
    lines = (f" {json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(current().items()))
    SNAPSHOT.write_text("{\n" + ",\n".join(lines) + "\n}\n")
