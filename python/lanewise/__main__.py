"""Makes `python -m lanewise` run the command."""

from lanewise._command import main

if __name__ == "__main__":
    main()
