"""`python -m episode_studio`, the same as `episode-studio`."""

from episode_studio.cli import main

raise SystemExit(main())
