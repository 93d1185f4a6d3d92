"""Launcher: `python cli.py` is the `twoears` command."""

from twoears_expert.commands.app import main

if __name__ == "__main__":
    main()
