from collective.feedfiller.cli import main

raise SystemExit(main())
