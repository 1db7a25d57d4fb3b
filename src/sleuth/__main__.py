"""`python -m sleuth` is the `sleuth` command."""

import sys

if __name__ == "__main__":
    # Python put the current folder first, and the project there may have modules named like Sleuth's dependencies.
    if not sys.flags.safe_path:
        sys.path.append(sys.path.pop(0))
    from sleuth.cli.main import main

    main()
