"""``python -m dmx demo`` and ``python -m dmx info``."""

import argparse
from pathlib import Path

import dmx
from dmx._runtime import isa


def _info() -> None:
    facts = {**dmx.build_info(), "built levels": ", ".join(isa.built_levels()), **dmx.get_config()}
    for name, value in facts.items():
        print(f"{name:<14}{value}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m dmx", description="dmx, for data mining.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="command")
    demo = commands.add_parser("demo", help="tour every topic")
    demo.add_argument("--plots", type=Path, metavar="DIR", help="save the pictures there, as PNG")
    commands.add_parser("info", help="show this build and its settings")
    arguments = parser.parse_args()
    if arguments.command == "info":
        return _info()
    from dmx._demo import Album, run

    try:
        album = Album(arguments.plots)
    except (ImportError, OSError) as error:
        demo.error(f"--plots: {error}")
    return run(album)


if __name__ == "__main__":
    main()
