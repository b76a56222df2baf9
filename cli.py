"""Launcher for a checkout: `python cli.py run` is `sqlgen run`."""

from sqlgen.commands.app import main

if __name__ == "__main__":
    main()
