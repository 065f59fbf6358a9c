from anygood.cli import main

raise SystemExit(main())
