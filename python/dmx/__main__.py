"""``python -m dmx demo`` and ``python -m dmx info``."""

import argparse

import dmx
from dmx import _isa


def _info() -> None:
    facts = {**dmx.build_info(), "built levels": ", ".join(_isa.built_levels()), **dmx.get_config()}
    for name, value in facts.items():
        print(f"{name:<14}{value}")


def _demo() -> None:
    from dmx._demo import run

    run()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m dmx", description="dmx, for data mining.")
    commands = parser.add_subparsers(required=True, metavar="command")
    commands.add_parser("demo", help="compare kernels on real data").set_defaults(run=_demo)
    commands.add_parser("info", help="show this build and its settings").set_defaults(run=_info)
    parser.parse_args().run()


if __name__ == "__main__":
    main()
