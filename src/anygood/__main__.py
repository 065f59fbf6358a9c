from anygood.cli import start

raise SystemExit(start())
