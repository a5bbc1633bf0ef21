"""Lets `python -m collective.feedfiller.cli` run the command."""

from collective.feedfiller.cli import main

raise SystemExit(main())
