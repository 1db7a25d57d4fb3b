"""`python -m sleuth` is the `sleuth` command."""

from sleuth.cli.main import main

if __name__ == "__main__":
    main()
