"""``python -m agreeplot``."""

from agreeplot.cli import main

if __name__ == "__main__":
    main(prog_name="agreeplot")
